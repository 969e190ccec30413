package io.jetsnake.internal.metrics;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counters and gauges, each summed over some workers, and the times of their calls. Any thread may use it. */
public final class MetricRegistry {

    private final Map<String, Long> counters = new HashMap<>();
    private final Map<String, Long> gauges = new HashMap<>();
    private final CallTimes calls = new CallTimes();
    private final RecentTimes recentCalls = new RecentTimes();
    private @Nullable MetricRegistry total;

    public MetricRegistry() {
        Meter.STANDARD.forEach(name -> counters.put(name, 0L));
    }

    public synchronized Map<String, Long> values() {
        Map<String, Long> values = counters();
        gauges.forEach((name, value) -> values.merge(name, value, Long::sum));
        recentCalls.putInto(values, Meter.CALL_MICROS);
        return values;
    }

    public synchronized Map<String, Long> counters() {
        return new TreeMap<>(counters);
    }

    public synchronized List<Long> callTimes() {
        return calls.counts();
    }

    public synchronized void count(String name, long amount) {
        counters.merge(name, amount, Long::sum);
        if (total != null) {
            total.count(name, amount);
        }
    }

    public synchronized void moveGauge(String name, long amount) {
        gauges.merge(name, amount, Long::sum);
        if (total != null) {
            total.moveGauge(name, amount);
        }
    }

    /** From now on, these are part of those. What has been counted so far is not. */
    public synchronized void join(MetricRegistry sum) {
        gauges.forEach(sum::moveGauge);
        total = sum;
    }

    /** The counts stay in the sum, and the gauges do not. */
    public synchronized void leave() {
        MetricRegistry sum = total;
        total = null;
        if (sum != null) {
            gauges.forEach((name, value) -> sum.moveGauge(name, -value));
        }
    }

    synchronized void called(long nanos) {
        calls.add(nanos, 1);
        recentCalls.add(nanos, 1, System.nanoTime());
        if (total != null) {
            total.called(nanos);
        }
    }
}
