package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.metrics.Unit;
import io.jetsnake.internal.runtime.RecentTimes;
import io.jetsnake.internal.state.KeyedOperator;
import io.jetsnake.internal.worker.NamedMeter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** One processor's figures. The processor's thread changes them, and any may read them. */
final class JetMeter extends NamedMeter {
    private static final Map<String, Unit> UNITS = Map.of(
            HANDLER_TIME,
            Unit.MS,
            WAIT_TIME,
            Unit.MS,
            "pythonLookupTime",
            Unit.MS,
            MEMORY,
            Unit.BYTES,
            KeyedOperator.BYTES,
            Unit.BYTES);

    private final Map<String, AtomicLong> metrics = new ConcurrentHashMap<>();
    private final RecentTimes calls = new RecentTimes();
    private final RecentTimes latencies = new RecentTimes();
    private final Deque<Arrival> arrivals = new ArrayDeque<>();
    private long arrived;

    /** Items that came together, the last of which has this position. */
    private record Arrival(long position, long count, long nanos) {}

    JetMeter() {
        STANDARD.forEach(this::metric);
    }

    /** Takes the time in the stage from how many items the processor has accepted and emitted so far. */
    void track(long accepted, long emitted) {
        if (accepted > arrived) {
            arrivals.add(new Arrival(accepted, accepted - arrived, System.nanoTime()));
            arrived = accepted;
        }
        while (!arrivals.isEmpty() && arrivals.element().position <= emitted) {
            Arrival done = arrivals.remove();
            long now = System.nanoTime();
            latencies.add(now - done.nanos, done.count, now);
        }
    }

    Map<String, Long> values() {
        Map<String, Long> values = new HashMap<>();
        metrics.forEach((name, value) -> values.put(name, value.get()));
        calls.putInto(values, CALL_MICROS);
        latencies.putInto(values, LATENCY_MICROS);
        return values;
    }

    @Override
    public void incrementCounter(String name, long amount) {
        AtomicLong counter = metric(name);
        counter.lazySet(counter.get() + amount);
    }

    @Override
    public void setGauge(String name, long value) {
        metric(name).lazySet(value);
    }

    @Override
    protected void called(long nanos) {
        calls.add(nanos, 1, System.nanoTime());
    }

    static Unit unitOf(String name) {
        return UNITS.getOrDefault(name, Unit.COUNT);
    }

    private AtomicLong metric(String name) {
        AtomicLong known = metrics.get(name);
        return known != null ? known : metrics.computeIfAbsent(name, unused -> new AtomicLong());
    }
}
