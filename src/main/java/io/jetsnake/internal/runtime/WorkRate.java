package io.jetsnake.internal.runtime;

import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;

/** The meter of a pool's worker, which also measures how fast that works. */
final class WorkRate extends Meter {
    /** @param nanos how long the items kept the worker busy */
    record Work(long items, long batches, long nanos) {}

    private long busySince;
    private long lastCallNanos;
    private boolean repeating;
    private Work work = new Work(0, 0, 0);

    WorkRate(MetricRegistry registry) {
        super(registry);
    }

    /** The worker has had nothing to do until now. */
    void workBegins() {
        busySince = System.nanoTime();
    }

    /** With its way there and back. */
    long lastCallNanos() {
        return lastCallNanos;
    }

    /** Whether the call under way has raised {@code Retry}. */
    boolean isRepeating() {
        return repeating;
    }

    /** What was answered since the last call. Any thread may ask. */
    synchronized Work takeWork() {
        Work taken = work;
        work = new Work(0, 0, 0);
        return taken;
    }

    @Override
    public synchronized void answered(
            int items, int batches, long handlerNanos, long waitingNanos, long residentBytes) {
        super.answered(items, batches, handlerNanos, waitingNanos, residentBytes);
        long now = System.nanoTime();
        lastCallNanos = now - busySince;
        repeating = false;
        work = new Work(work.items + items, work.batches + batches, work.nanos + lastCallNanos);
        busySince = now;
    }

    @Override
    public void callRepeated() {
        super.callRepeated();
        repeating = true;
    }
}
