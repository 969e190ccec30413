package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.metrics.Metric;
import com.hazelcast.jet.core.metrics.Metrics;
import com.hazelcast.jet.core.metrics.Unit;
import io.jetsnake.internal.state.KeyedFlow;
import io.jetsnake.internal.worker.NamedMeter;
import java.util.HashMap;
import java.util.Map;

/** Publishes one worker's figures as Jet metrics of its processor. Use it only within the processor's callbacks. */
final class JetMeter extends NamedMeter {
    private static final Map<String, Unit> UNITS =
            Map.of(HANDLER_TIME, Unit.MS, WAIT_TIME, Unit.MS, MEMORY, Unit.BYTES, KeyedFlow.BYTES, Unit.BYTES);

    private final Map<String, Metric> metrics = new HashMap<>();
    private boolean available;
    private boolean opened;
    private long restarts;

    /** Makes the standard metrics appear, as zeros. Jet refuses this in a cooperative {@code init}. */
    void open() {
        if (opened) {
            return;
        }
        opened = true;
        try {
            STANDARD.forEach(this::metric);
            available = true;
            setGauge(RESTARTS, restarts);
        } catch (RuntimeException e) {
            available = false; // Jet's TestSupport runs processors without metrics.
        }
    }

    @Override
    public void workerReplaced() {
        setGauge(RESTARTS, ++restarts); // The first ones may come before Jet takes metrics.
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

    static Unit unitOf(String name) {
        return UNITS.getOrDefault(name, Unit.COUNT);
    }

    private Metric metric(String name) {
        return metrics.computeIfAbsent(name, key -> Metrics.metric(key, unitOf(key)));
    }
}
