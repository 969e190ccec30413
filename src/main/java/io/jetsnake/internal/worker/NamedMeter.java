package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.ItemFailure;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Turns what one slot's workers do into the counters and gauges that users know by name. */
public abstract class NamedMeter implements Meter {
    public static final String BATCHES = "pythonBatches";
    public static final String RESTARTS = "pythonRestarts";
    public static final String REPEATS = "pythonRepeatedCalls";
    public static final String FAILURES = "pythonFailures";
    public static final String HANDLER_TIME = "pythonHandlerTime";
    public static final String WAIT_TIME = "pythonWaitTime";
    public static final String MEMORY = "pythonResidentMemory";
    /** These two have a percentile after them. */
    public static final String CALL_MICROS = "pythonCallMicros";

    public static final String LATENCY_MICROS = "pythonLatencyMicros";
    public static final String PID = "pythonWorkerPid";

    /** After a metric's name: what it has beyond its whole number. Both parts add up over workers. */
    public static final String BILLIONTHS = ".billionths";

    /** They are there from the start, as zeros. */
    public static final List<String> STANDARD =
            List.of(ITEMS, BATCHES, RESTARTS, REPEATS, FAILURES, HANDLER_TIME, WAIT_TIME, MEMORY);

    private static final long NANOS_PER_MILLI = 1_000_000;

    private final Set<Object> fractional = new HashSet<>();

    /** These two are what is left over of whole milliseconds. */
    private long handlerNanos;

    private long waitingNanos;

    @Override
    public void answered(int items, int batches, long moreHandlerNanos, long moreWaitingNanos, long residentBytes) {
        if (moreHandlerNanos > 0) { // Only the first part of an answer has any.
            called(moreHandlerNanos);
        }
        incrementCounter(ITEMS, items);
        incrementCounter(BATCHES, batches);
        handlerNanos = countMillis(HANDLER_TIME, handlerNanos + moreHandlerNanos);
        waitingNanos = countMillis(WAIT_TIME, waitingNanos + moreWaitingNanos);
        setGauge(MEMORY, residentBytes);
    }

    /** A worker does not know of the fraction that the one before it has given a gauge. */
    @Override
    public final void applyChanges(List<?> changes) {
        Meter.super.applyChanges(changes);
        Map<?, ?> gauges = (Map<?, ?>) changes.get(1);
        for (Object name : gauges.keySet()) {
            if (gauges.containsKey(name + BILLIONTHS)) {
                fractional.add(name);
            } else if (fractional.remove(name)) {
                setGauge(name + BILLIONTHS, 0);
            }
        }
    }

    @Override
    public void workerReplaced() {
        incrementCounter(RESTARTS, 1);
    }

    @Override
    public void callRepeated() {
        incrementCounter(REPEATS, 1);
    }

    @Override
    public final void itemFailed(ItemFailure.Kind kind) {
        ItemFailure.Kind shown = kind == ItemFailure.Kind.INVALID_INPUT ? ItemFailure.Kind.INVALID_VALUE : kind;
        incrementCounter(FAILURES, 1);
        incrementCounter(FAILURES + "." + shown.name().toLowerCase(Locale.ROOT), 1);
    }

    protected abstract void called(long nanos);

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
        incrementCounter(name, nanos / NANOS_PER_MILLI);
        return nanos % NANOS_PER_MILLI;
    }
}
