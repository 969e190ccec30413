package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.metrics.Metric;
import com.hazelcast.jet.core.metrics.Metrics;
import com.hazelcast.jet.core.metrics.Unit;
import io.jetsnake.internal.state.KeyedFlow;
import io.jetsnake.internal.worker.Meter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Publishes one worker's figures as Jet metrics of its processor. Use it only within the processor's callbacks. */
final class JetMeter implements Meter {

    private static final String BATCHES = "pythonBatches";
    private static final String RESTARTS = "pythonRestarts";
    private static final String REPEATS = "pythonRepeatedCalls";
    private static final String FAILURES = "pythonFailures";
    private static final String HANDLER_TIME = "pythonHandlerTime";
    private static final String WAIT_TIME = "pythonWaitTime";
    private static final String MEMORY = "pythonResidentMemory";
    private static final Map<String, Unit> UNITS =
            Map.of(HANDLER_TIME, Unit.MS, WAIT_TIME, Unit.MS, MEMORY, Unit.BYTES, KeyedFlow.BYTES, Unit.BYTES);

    private final Map<String, Metric> metrics = new HashMap<>();
    private boolean available;
    private boolean opened;
    private long restarts;
    private long handlerNanos;
    private long waitingNanos;

    /** Makes the standard metrics appear, as zeros. Jet refuses this in a cooperative {@code init}. */
    void open() {
        if (opened) {
            return;
        }
        opened = true;
        try {
            List.of(ITEMS, BATCHES, RESTARTS, REPEATS, FAILURES, HANDLER_TIME, WAIT_TIME, MEMORY)
                    .forEach(this::metric);
            available = true;
            setGauge(RESTARTS, restarts);
        } catch (RuntimeException e) {
            available = false; // Jet's TestSupport runs processors without metrics.
        }
    }

    @Override
    public void answered(int items, int batches, long handlerNanos, long waitingNanos, long residentBytes) {
        this.handlerNanos += handlerNanos;
        this.waitingNanos += waitingNanos;
        incrementCounter(ITEMS, items);
        incrementCounter(BATCHES, batches);
        setGauge(HANDLER_TIME, this.handlerNanos / 1_000_000);
        setGauge(WAIT_TIME, this.waitingNanos / 1_000_000);
        setGauge(MEMORY, residentBytes);
    }

    @Override
    public void workerReplaced() {
        setGauge(RESTARTS, ++restarts); // The first ones may come before Jet takes metrics.
    }

    @Override
    public void callRepeated() {
        incrementCounter(REPEATS, 1);
    }

    @Override
    public void itemFailed() {
        incrementCounter(FAILURES, 1);
    }

    @Override
    public void incrementCounter(String name, long amount) {
        if (available) {
            metric(name).increment(amount);
        }
    }

    @Override
    public void setGauge(String name, long value) {
        if (available) {
            metric(name).set(value);
        }
    }

    private Metric metric(String name) {
        return metrics.computeIfAbsent(name, key -> Metrics.metric(key, UNITS.getOrDefault(key, Unit.COUNT)));
    }
}
