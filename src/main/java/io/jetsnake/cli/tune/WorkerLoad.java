package io.jetsnake.cli.tune;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The load on one worker. At full load it keeps a short queue in front of the stage: enough that the stage never waits,
 * and so little that latency is the stage's own and a trial ends promptly. It can also send at a steady rate.
 */
final class WorkerLoad {
    /** Covers the time for which Jet's threads may be parked. */
    private static final double QUEUE_SECONDS = 0.004;

    /** How many items the worker had sent, or received, by a certain time. */
    record Mark(long count, long time) {}

    /** A group of items that were sent together has come back. */
    record Sample(double millis, long items) {}

    private final Queue<Mark> sendings = new ConcurrentLinkedQueue<>();
    private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
    private volatile Mark received = new Mark(0, 0);
    private volatile long queueLength = 1;
    private volatile double rate;
    private volatile @Nullable Mark paceStart;
    private long sent;
    private long sampled;
    private Mark first = received;

    /** Goes on at this many items a second, once all that was sent has come back. */
    void pace(double itemsPerSecond) {
        rate = itemsPerSecond;
    }

    boolean isPaced() {
        return paceStart != null;
    }

    /** For the source: how many more items are due, given how many wait in its queue. */
    long takeDue(int queued) {
        long now = System.nanoTime();
        if (rate == 0) {
            return send(Math.min(queueLength, Load.QUEUE_SIZE) - queued, now);
        }
        if (paceStart == null && sent == received.count) {
            paceStart = new Mark(sent, now);
        }
        Mark start = paceStart;
        // Latency counts from when an item was due, so a stage cannot hide a delay by holding its source up.
        return start == null
                ? 0
                : send(
                        start.count + 1 + (long) ((now - start.time) * rate / 1e9) - sent,
                        start.time + (long) ((sent - start.count) * 1e9 / rate));
    }

    /** For the sink. */
    void arrived(int items) {
        Mark now = new Mark(received.count + items, System.nanoTime());
        for (Mark group = sendings.peek(); group != null && group.count <= now.count; group = sendings.peek()) {
            samples.add(new Sample((now.time - group.time) / 1e6, group.count - sampled));
            sampled = sendings.remove().count;
        }
        first = first.count == 0 ? now : first;
        double seconds = (now.time - first.time) / 1e9;
        if (seconds > QUEUE_SECONDS) {
            queueLength = 1 + (long) ((now.count - first.count) / seconds * QUEUE_SECONDS);
        }
        received = now;
    }

    Mark received() {
        return received;
    }

    Queue<Sample> samples() {
        return samples;
    }

    private long send(long count, long time) {
        if (count <= 0) {
            return 0;
        }
        sent += count;
        sendings.add(new Mark(sent, time));
        return count;
    }
}
