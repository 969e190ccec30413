package io.jetsnake.cli.tune;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The load on one worker. It keeps a fixed backlog in front of the worker: enough that the worker never waits, and so
 * little that latency is the stage's own and a trial ends promptly.
 */
final class WorkerLoad {
    /** Covers the time for which Jet's threads may be parked. */
    private static final double BACKLOG_SECONDS = 0.004;

    /** How many items the worker had sent, or received, by a certain time. */
    record Mark(long count, long time) {}

    /** A group of items that were sent together has come back. */
    record Sample(double millis, long items) {}

    private final int batchSize;
    private final Queue<Mark> sendings = new ConcurrentLinkedQueue<>();
    private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
    private volatile Mark received = new Mark(0, 0);
    private volatile long backlog;
    private long sent;
    private long sampled;
    private Mark paceStart = received;

    WorkerLoad(int batchSize) {
        this.batchSize = batchSize;
        this.backlog = 2L * batchSize;
    }

    /** For the source: how many more items are due, in whole batches. */
    long takeDue() {
        long due = (backlog - (sent - received.count)) / batchSize * batchSize;
        if (due <= 0) {
            return 0;
        }
        sent += due;
        sendings.add(new Mark(sent, System.nanoTime()));
        return due;
    }

    /** For the sink. */
    void arrived(int items) {
        Mark now = new Mark(received.count + items, System.nanoTime());
        for (Mark group = sendings.peek(); group != null && group.count <= now.count; group = sendings.peek()) {
            samples.add(new Sample((now.time - group.time) / 1e6, group.count - sampled));
            sampled = sendings.remove().count;
        }
        double seconds = (now.time - paceStart.time) / 1e9;
        if (paceStart.count == 0 || seconds > 0.02) {
            double rate = paceStart.count == 0 ? 0 : (now.count - paceStart.count) / seconds;
            backlog = 2L * batchSize + (long) (rate * BACKLOG_SECONDS);
            paceStart = now;
        }
        received = now;
    }

    Mark received() {
        return received;
    }

    Queue<Sample> samples() {
        return samples;
    }
}
