package io.jetsnake.internal.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Learns what a handler's call costs, as a fixed part and a part for each item, and says how large a batch should be.
 *
 * <p>The two parts come from a line through two calls: the smallest or quickest so far, and the latest that was at least
 * twice that size. The second call has a single item for that purpose. A batch is then just large enough to make the fixed part negligible, within the latency target.
 */
final class BatchSizer {
    /** Few, since each may take seconds. More than one, so that a small example is a single call. */
    private static final int FIRST_COUNT = 8;

    private static final int MAX_GROWTH = 16;
    private static final int MAX_COUNT = 1 << 16;
    /** The items' part of a call should be this many times its fixed part. */
    private static final int AMORTIZATION = 30;
    /** A shorter call would gain little latency, and leave Python waiting for Jet's parked threads more often. */
    private static final double MIN_WORK_NANOS = 50e6;
    /** Under load an item waits out three calls: as its batch fills, as that is queued, and as it runs. */
    private static final int CALLS_OF_LATENCY = 3;

    /** Small enough for the CPU's cache, large enough to hide the cost of the transport's own round trip. */
    private static final int MIN_BYTES = 96 << 10;

    private static final int MAX_BYTES = 4 << 20;
    /** A fixed part below this is noise. */
    private static final double NEGLIGIBLE_NANOS = 100e3;

    private record Call(int items, double nanos) {}

    private final int maxCount;
    private final double callBudget;
    private @Nullable Call small;
    private @Nullable Call large;
    private int largestSeen;
    private long calls;
    private double perCall;
    private double perItem = Double.POSITIVE_INFINITY;
    private int count;
    private int bytes = MIN_BYTES;

    BatchSizer(int maxCount, Duration latencyTarget) {
        this.maxCount = Math.min(maxCount, MAX_COUNT);
        this.callBudget = (double) NANOSECONDS.convert(latencyTarget) / CALLS_OF_LATENCY;
        this.count = Math.min(maxCount, FIRST_COUNT);
    }

    /** A batch with this many items is full. */
    int count() {
        return count;
    }

    /** So is one of this size. */
    int bytes() {
        return bytes;
    }

    /** Until then, a batch should not be queued: it would be of a size that the next answer corrects. */
    boolean knowsEnough() {
        return calls >= 2;
    }

    /** A batch of this size is on its way. */
    void sent(int items) {
        if (calls == 0 && items > 1) {
            count = 1;
        }
    }

    /** Infinite until a call has been seen. */
    double expectedNanos(int calls, long items) {
        return calls * perCall + items * perItem;
    }

    void learn(int items, long nanos) {
        Call call = new Call(items, (double) Math.max(nanos, 1));
        if (small == null || items <= small.items || nanos <= small.nanos) {
            if (small != null && small.items >= 2 * items && (large == null || large.items < 2 * small.items)) {
                large = small;
            }
            small = call;
        } else if (items >= 2 * small.items) {
            large = call;
        }
        calls++;
        largestSeen = Math.max(largestSeen, items);
        Call far = large != null && large.items >= 2 * small.items ? large : null;
        // No item can cost more than its share of the latest call, whatever an earlier one suggested.
        perItem = call.nanos / items;
        perCall = 0;
        if (far != null) {
            perItem = Math.min(perItem, Math.max(far.nanos - small.nanos, 1) / (far.items - small.items));
            perCall = Math.max(0, small.nanos - perItem * small.items);
            if (items > small.items) {
                perItem = Math.max(perItem, (call.nanos - perCall) / items);
            }
        }

        // Where the fixed part leaves no room, the target gives way: throughput is never less than half its best.
        double work =
                Math.min(Math.max(AMORTIZATION * perCall, MIN_WORK_NANOS), Math.max(callBudget - perCall, perCall));
        long wanted = Math.max(1, (long) Math.min(work / perItem, (double) MAX_GROWTH * largestSeen));
        if (far == null) { // It takes two different sizes to tell the parts apart.
            wanted = small.items > 1 ? 1 : Math.max(wanted, 2);
        }
        count = (int) Math.min(wanted, maxCount);
        // Moving a byte takes about a nanosecond.
        bytes = (int) Math.max(MIN_BYTES, Math.min(MAX_BYTES, AMORTIZATION * (perCall - NEGLIGIBLE_NANOS)));
    }
}
