package io.jetsnake.internal.metrics;

import java.util.Map;

/** The durations of the last 30 to 60 seconds of work. Any thread may use it. */
public final class RecentTimes {
    private static final long TURN_NANOS = 30_000_000_000L;

    private CallTimes older = new CallTimes();
    private CallTimes both = new CallTimes();
    private long turned = System.nanoTime();
    private boolean isEmpty = true;

    /** The time now is from {@link System#nanoTime}. */
    public synchronized void add(long nanos, long count, long now) {
        if (now - turned > TURN_NANOS) {
            both = now - turned > 2 * TURN_NANOS ? new CallTimes() : both.minus(older);
            older = both.minus(new CallTimes());
            turned = now;
        }
        both.add(nanos, count);
        isEmpty = false;
    }

    /** Adds the median and the 99th percentile in microseconds, if there are any. */
    public synchronized void putInto(Map<String, Long> metrics, String name) {
        if (!isEmpty) {
            metrics.put(name + "P50", both.percentile(0.5).toNanos() / 1000);
            metrics.put(name + "P99", both.percentile(0.99).toNanos() / 1000);
        }
    }
}
