package io.jetsnake.internal.metrics;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns what one slot's workers do into the metrics that users know by name. One thread at a time uses it. */
public class Meter {
    public static final String ITEMS = "pythonItems";
    public static final String BATCHES = "pythonBatches";
    public static final String RESTARTS = "pythonRestarts";
    public static final String REPEATS = "pythonRepeatedCalls";
    public static final String FAILURES = "pythonFailures";
    public static final String HANDLER_TIME = "pythonHandlerTime";
    public static final String WAIT_TIME = "pythonWaitTime";
    public static final String MEMORY = "pythonResidentMemory";
    public static final String STATE_BYTES = "pythonStateBytes";
    public static final String WORKERS = "pythonWorkers";
    public static final String PID = "pythonWorkerPid";

    /** These two have a percentile after them. */
    public static final String CALL_MICROS = "pythonCallMicros";

    public static final String LATENCY_MICROS = "pythonLatencyMicros";

    /** After a metric's name: what it has beyond its whole number. Both parts add up over workers. */
    public static final String BILLIONTHS = ".billionths";

    /** They are there from the start, as zeros. */
    static final List<String> STANDARD =
            List.of(ITEMS, BATCHES, RESTARTS, REPEATS, FAILURES, HANDLER_TIME, WAIT_TIME, MEMORY);

    private static final long NANOS_PER_MILLI = 1_000_000;

    private final MetricRegistry registry;
    private final Map<String, Long> gauges = new HashMap<>();

    /** These two are what is left over of whole milliseconds. */
    private long handlerNanos;

    private long waitingNanos;

    /** The registry may have other meters, whose gauges it adds to this one's. */
    public Meter(MetricRegistry registry) {
        this.registry = registry;
    }

    public void answered(int items, int batches, long moreHandlerNanos, long moreWaitingNanos, long residentBytes) {
        if (moreHandlerNanos > 0) { // Only the first part of an answer has any.
            registry.called(moreHandlerNanos);
        }
        count(ITEMS, items);
        count(BATCHES, batches);
        handlerNanos = countMillis(HANDLER_TIME, handlerNanos + moreHandlerNanos);
        waitingNanos = countMillis(WAIT_TIME, waitingNanos + moreWaitingNanos);
        setGauge(MEMORY, residentBytes);
    }

    /** Takes a {@code METRICS} frame's content. A worker does not know of the fraction that the one before it has given a gauge. */
    public final void applyChanges(List<?> changes) {
        ((Map<?, ?>) changes.get(0)).forEach((name, amount) -> count((String) name, ((Number) amount).longValue()));
        Map<?, ?> values = (Map<?, ?>) changes.get(1);
        values.forEach((name, value) -> {
            setGauge((String) name, ((Number) value).longValue());
            if (gauges.containsKey(name + BILLIONTHS) && !values.containsKey(name + BILLIONTHS)) {
                setGauge(name + BILLIONTHS, 0);
            }
        });
    }

    public void callRepeated() {
        count(REPEATS, 1);
    }

    public final void count(String name, long amount) {
        registry.count(name, amount);
    }

    public final void setGauge(String name, long value) {
        Long before = gauges.get(name);
        if (before == null || before != value) {
            gauges.put(name, value);
            registry.moveGauge(name, value - Objects.requireNonNullElse(before, 0L));
        }
    }

    /** For when the slot has ended, and the others go on. */
    public final void withdrawGauges() {
        gauges.forEach((name, value) -> registry.moveGauge(name, -value));
    }

    /** Adds one worker's or member's value to those of others. Of percentiles, the worst counts. */
    public static void merge(Map<String, Long> metrics, String name, long value) {
        metrics.merge(
                name, value, name.startsWith(CALL_MICROS) || name.startsWith(LATENCY_MICROS) ? Math::max : Long::sum);
    }

    /** The metric with its fraction, if it has one. */
    public static Number valueOf(Map<String, Long> metrics, String name) {
        Long whole = requireNonNull(metrics.get(name));
        Long billionths = metrics.get(name + BILLIONTHS);
        if (billionths == null) {
            return whole;
        }
        return BigDecimal.valueOf(billionths, 9).add(BigDecimal.valueOf(whole)).doubleValue();
    }

    private long countMillis(String name, long nanos) {
        count(name, nanos / NANOS_PER_MILLI);
        return nanos % NANOS_PER_MILLI;
    }
}
