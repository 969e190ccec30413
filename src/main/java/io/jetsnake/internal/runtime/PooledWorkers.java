package io.jetsnake.internal.runtime;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Has a stage's processors on this member share a pool, whose workers have threads of their own. */
final class PooledWorkers implements Workers {
    private final StageSettings settings;
    private final SharedPool pool;
    private final List<Channel> channels;

    PooledWorkers(WorkerPool workers, Backlog backlog, UnaryOperator<Object> payloadOf) {
        this.settings = workers.settings();
        this.pool = new SharedPool(workers, backlog, payloadOf);
        this.channels = backlog instanceof StageBacklog stage
                ? stage.feeds.stream().map(Channel::new).toList()
                : List.of();
    }

    @Override
    public boolean awaitStart(Duration patience) {
        return Deadline.hasSucceededWithin(pool.started(), patience);
    }

    @Override
    public WorkerChannel channel(int processor, @Nullable EntryProtocol state) {
        return channels.get(processor);
    }

    /** One processor reports for the whole pool, so that a sum over the processors is right. */
    @Override
    public void report(int processor, BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        if (processor == 0) {
            sink.accept(Map.of(), registry().values());
        }
    }

    @Override
    public StageSettings settings() {
        return settings;
    }

    @Override
    public MetricRegistry registry() {
        return pool.registry();
    }

    @Override
    public boolean canResize(Range range) {
        return pool.canResize(range);
    }

    @Override
    public void resize(Range range) {
        if (canResize(range)) {
            pool.resize(range);
        }
    }

    @Override
    public boolean finish() {
        pool.finish();
        return hasEnded();
    }

    @Override
    public void close(boolean succeeded) {
        pool.close(succeeded);
    }

    /** Throws what the pool has failed with. */
    private boolean hasEnded() {
        return pool.ended().isDone() && Deadline.hasSucceededWithin(pool.ended(), Duration.ZERO);
    }

    private final class Channel implements WorkerChannel {
        private final StageBacklog.Feed feed;
        private final List<Object> offered = new ArrayList<>();
        private int room;
        private boolean flushing;
        private boolean finished;
        private boolean last;

        Channel(StageBacklog.Feed feed) {
            this.feed = feed;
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
            if (hasEnded() && !finished) {
                throw new Failure("the workers were stopped");
            }
            return feed.poll();
        }

        /** Only the last waits for the workers. Any other would hold back the watermarks of those that go on. */
        @Override
        public boolean finish() {
            last = finished ? last : feed.finish();
            finished = true;
            return !last || PooledWorkers.this.finish();
        }
    }
}
