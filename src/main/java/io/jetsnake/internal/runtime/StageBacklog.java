package io.jetsnake.internal.runtime;

import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The backlog of a stage's processors on one member. Each has a {@link Feed}, from which workers take runs of items.
 * Answers wait with their run until the earlier runs of that feed are emitted, within bounds.
 */
final class StageBacklog extends Backlog {
    /** Results that may wait in one run. About the largest frame that a worker sends for several items. */
    private static final long MAX_RUN_BYTES = 4 << 20;
    /** While more results than this wait in a feed, no worker takes its items. */
    private static final long MAX_FEED_BYTES = 16 << 20;
    /** The same in items, unless batches are larger. It is as much as a queue of Jet's holds. */
    private static final int MIN_OVERTAKING_ITEMS = 1024;

    private static final long STALL_NANOS = 1_000_000_000;

    /** One for each processor. */
    final List<Feed> feeds;
    /** An item may have any number of outputs, so a worker that is held back should not have another feed's items. */
    private final boolean exclusive;

    private int turn;
    private int unfinished;

    StageBacklog(StageSettings settings, int processors) {
        super(settings);
        this.feeds = Stream.generate(Feed::new).limit(processors).toList();
        this.exclusive = settings.isFlat() && processors > 1;
        this.unfinished = processors;
    }

    @Override
    protected int available() {
        int count = 0;
        for (Feed feed : feeds) {
            count += feed.available();
        }
        return count;
    }

    @Override
    protected List<Share> next(int most) {
        List<Share> runs = new ArrayList<>();
        for (int i = 0, left = most; i < feeds.size() && left > 0 && (runs.isEmpty() || !exclusive); i++) {
            turn = (turn + 1) % feeds.size();
            int count = Math.min(left, feeds.get(turn).available());
            if (count > 0) {
                runs.add(feeds.get(turn).cut(count));
                left -= count;
            }
        }
        return runs;
    }

    @Override
    protected boolean sendsAhead() {
        return !exclusive;
    }

    @Override
    protected boolean isFlushing() {
        return feeds.stream().anyMatch(feed -> feed.flushing && !feed.waiting.isEmpty());
    }

    @Override
    protected boolean survives(Throwable fault, List<Share> held, boolean last) {
        return false;
    }

    /** One processor's items, from their arrival until it has their answers. */
    final class Feed {
        private final Deque<Object> waiting = new ArrayDeque<>();
        private final ReorderBuffer<Run> runs = new ReorderBuffer<>();
        private long heldItems;
        private long heldBytes;
        private boolean flushing;
        private volatile long lastEmitted = System.nanoTime();

        /** Returns how many more items there is room for. */
        int add(List<Object> items, boolean flush) {
            synchronized (StageBacklog.this) {
                flushing = flush;
                if (!items.isEmpty()) {
                    noteArrival();
                    waiting.addAll(items);
                    wakeWorker();
                }
                int all = 0;
                for (Feed feed : feeds) {
                    all += feed.waiting.size();
                }
                // Its own part is always there, whatever another feed that is held up has taken.
                return Math.max(appetite() - all, (appetite() + feeds.size() - 1) / feeds.size() - waiting.size());
            }
        }

        /** The next answer in the order of the items, or null. */
        @Nullable
        Answer poll() {
            Run run = runs.first();
            Answer answer = run == null ? null : runs.poll();
            if (run != null && answer != null) {
                lastEmitted = System.nanoTime();
                synchronized (StageBacklog.this) {
                    boolean wasHeldUp = isHeldUp();
                    run.hold(-answer.items().size(), -answer.bytes());
                    if (wasHeldUp) {
                        wakeWorker();
                    }
                }
            }
            return answer;
        }

        /** Call it once. Returns whether it was the last. */
        boolean finish() {
            synchronized (StageBacklog.this) {
                return --unfinished == 0;
            }
        }

        private int available() {
            return isHeldUp() ? 0 : waiting.size();
        }

        private boolean isHeldUp() {
            return heldBytes > MAX_FEED_BYTES || heldItems > Math.max(MIN_OVERTAKING_ITEMS, 2L * appetite());
        }

        private Run cut(int count) {
            List<Object> items = new ArrayList<>(count);
            while (items.size() < count) {
                items.add(waiting.remove());
            }
            Run run = new Run(this, items);
            runs.add(run);
            return run;
        }

        /** Whether it has nothing to emit, and no worker is at its next item. */
        private boolean starves() {
            Run next = runs.first();
            return next == null ? !waiting.isEmpty() : !next.begun;
        }
    }

    private final class Run extends ReorderBuffer.Run {
        private final Feed feed;
        private volatile long bytes;
        private volatile boolean begun;

        Run(Feed feed, List<Object> items) {
            super(items);
            this.feed = feed;
        }

        /**
         * What blocks this feed may be waiting for another, as when the next stage aligns a snapshot's barriers. So a
         * stalled feed must not keep a worker from one that needs it, even if its results then pile up.
         */
        @Override
        protected boolean wantsAnswers() {
            begun = true;
            if (bytes <= MAX_RUN_BYTES) {
                return true;
            }
            synchronized (StageBacklog.this) {
                return System.nanoTime() - feed.lastEmitted > STALL_NANOS
                        && feeds.stream().anyMatch(other -> !other.equals(feed) && other.starves());
            }
        }

        @Override
        protected void deliver(Answer answer) {
            begun = true;
            synchronized (StageBacklog.this) {
                hold(answer.items().size(), answer.bytes());
            }
            super.deliver(answer);
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // Under the backlog's lock.
        private void hold(int count, long size) {
            bytes += size;
            feed.heldItems += count;
            feed.heldBytes += size;
        }
    }
}
