package io.jetsnake.internal.runtime;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.Meter;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One processor's way to the workers that it shares with the stage's other processors on this member. */
final class PoolChannel implements WorkerChannel {
    private final StageBacklog backlog;
    private final StageBacklog.Feed feed;
    private final SharedPool pool;
    private final @Nullable Meter meter;
    private final List<Object> offered = new ArrayList<>();
    private int room;
    private boolean flushing;
    private long resultBytes;
    private long published = -1;
    private boolean finished;
    private boolean last;

    PoolChannel(StageBacklog backlog, StageBacklog.Feed feed, SharedPool pool, @Nullable Meter meter) {
        this.backlog = backlog;
        this.feed = feed;
        this.pool = pool;
        this.meter = meter;
    }

    @Override
    public boolean start() {
        return hasSucceeded(pool.started());
    }

    @Override
    public boolean offer(Object item) {
        return offered.size() < room && offered.add(item);
    }

    @Override
    public boolean send(boolean flush) {
        if (offered.isEmpty() && room > 0 && flush == flushing) {
            return false;
        }
        room = feed.add(offered, flush);
        flushing = flush;
        offered.clear();
        return room > 0;
    }

    @Override
    public @Nullable Answer poll() {
        if (hasSucceeded(pool.ended()) && !finished) {
            throw new Failure("the workers were stopped");
        }
        if (!finished && backlog.isLeader(feed)) {
            publish();
        }
        StageBacklog.Part part = feed.poll();
        resultBytes += part == null ? 0 : part.bytes();
        return part == null ? null : part.answer();
    }

    @Override
    public long takeResultBytes() {
        long taken = resultBytes;
        resultBytes = 0;
        return taken;
    }

    /** Only the last waits for the workers. Any other would hold back the watermarks of those that go on. */
    @Override
    public boolean finish() {
        if (!finished) {
            finished = true;
            last = feed.finish();
        }
        if (!last) {
            if (meter != null && published >= 0) {
                pool.registry().values().keySet().forEach(name -> meter.setGauge(name, 0));
            }
            published = -1;
            return true;
        }
        pool.finish();
        boolean ended = hasSucceeded(pool.ended());
        publish();
        return ended;
    }

    /** One processor at a time reports for the whole pool, so that a sum over the processors is right. */
    private void publish() {
        long version = pool.registry().version();
        if (meter != null && version != published) {
            published = version;
            pool.registry().values().forEach(meter::setGauge);
        }
    }

    /** Throws what it has failed with. */
    private static boolean hasSucceeded(Future<Void> future) {
        boolean done = future.isDone();
        if (done) {
            Deadline.resultOf(future);
        }
        return done;
    }
}
