package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.NamedMeter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Adds one worker loop's part to its pool's figures, and measures how fast it works. */
final class WorkerLoopMeter extends NamedMeter {
    /** @param nanos how long the items kept the worker busy */
    record Work(long items, long batches, long nanos) {}

    private final MetricRegistry registry;
    private final Map<String, Long> gauges = new HashMap<>();
    private long busySince;
    private long lastCallNanos;
    private boolean repeating;
    private Work work = new Work(0, 0, 0);

    WorkerLoopMeter(MetricRegistry registry) {
        this.registry = registry;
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

    /** For when the worker loop has ended, and the pool goes on. */
    void withdrawGauges() {
        gauges.forEach((name, value) -> registry.moveGauge(name, -value));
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
    protected void called(long nanos) {
        registry.called(nanos);
    }

    @Override
    public void callRepeated() {
        super.callRepeated();
        repeating = true;
    }

    @Override
    public void incrementCounter(String name, long amount) {
        registry.count(name, amount);
    }

    @Override
    public void setGauge(String name, long value) {
        registry.moveGauge(name, value - Objects.requireNonNullElse(gauges.put(name, value), 0L));
    }
}
