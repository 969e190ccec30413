package io.jetsnake.internal.worker;

import java.util.List;

/** Turns what one slot's workers do into the counters and gauges that users know by name. */
public abstract class NamedMeter implements Meter {
    public static final String BATCHES = "pythonBatches";
    public static final String RESTARTS = "pythonRestarts";
    public static final String REPEATS = "pythonRepeatedCalls";
    public static final String FAILURES = "pythonFailures";
    public static final String HANDLER_TIME = "pythonHandlerTime";
    public static final String WAIT_TIME = "pythonWaitTime";
    public static final String MEMORY = "pythonResidentMemory";
    /** They are there from the start, as zeros. */
    public static final List<String> STANDARD =
            List.of(ITEMS, BATCHES, RESTARTS, REPEATS, FAILURES, HANDLER_TIME, WAIT_TIME, MEMORY);

    private static final long NANOS_PER_MILLI = 1_000_000;

    /** These two are what is left over of whole milliseconds. */
    private long handlerNanos;

    private long waitingNanos;

    @Override
    public void answered(int items, int batches, long moreHandlerNanos, long moreWaitingNanos, long residentBytes) {
        incrementCounter(ITEMS, items);
        incrementCounter(BATCHES, batches);
        handlerNanos = countMillis(HANDLER_TIME, handlerNanos + moreHandlerNanos);
        waitingNanos = countMillis(WAIT_TIME, waitingNanos + moreWaitingNanos);
        setGauge(MEMORY, residentBytes);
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
    public final void itemFailed() {
        incrementCounter(FAILURES, 1);
    }

    private long countMillis(String name, long nanos) {
        incrementCounter(name, nanos / NANOS_PER_MILLI);
        return nanos % NANOS_PER_MILLI;
    }
}
