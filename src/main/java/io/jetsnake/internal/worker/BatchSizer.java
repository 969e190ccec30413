package io.jetsnake.internal.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Learns what a handler's call costs in time and in results' size. It says how large a batch should be.
 * The time has a fixed part and a part for each item.
 *
 * <p>The two parts come from a line through two calls: the latest of the smallest size, and the latest that was at least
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
    /** The worker holds a call's results all at once, as objects that take several times this. */
    private static final int MAX_RESULT_BYTES = 8 << 20;

    /** A size that lost a worker is avoided, at first by half. After so many calls, that bound doubles. */
    private static final int CALLS_TO_RELAX = 64;

    /** A fixed part below this is noise. */
    private static final double NEGLIGIBLE_NANOS = 100e3;

    /** While batches are too small to renew the line's far point, one in so many is larger. */
    private static final int PROBE_INTERVAL = 16;

    /** Items of this size outgrow the cache long before their work fills a call. */
    private static final int LARGE_ITEM = 256;

    private static final int FIRST_RECHECK = 4;
    private static final int RECHECK_INTERVAL = 256;

    private record Call(int items, double nanos) {}

    private final int maxCount;
    private final double callBudget;
    private final double timeout;
    private @Nullable Call small;
    private @Nullable Call large;
    private int largestSeen;
    private long calls;
    private double perCall;
    private double perItem = Double.POSITIVE_INFINITY;
    private double resultBytesPerItem;
    private int ceiling = MAX_COUNT;
    private int count;
    /** So many items make the fixed part negligible, and so may take more than {@link #MIN_BYTES}. */
    private double amortizing;
    /** Whether the next batch should have two items, however large or slow they are. */
    private boolean probing;
    /** Whether the next batch should have one item. A slow single call would otherwise keep batches too large for good. */
    private boolean rechecking;
    /** How many batches of large items in a row have been over {@link #MIN_BYTES}. */
    private long outgrown;

    BatchSizer(int maxCount, Duration latencyTarget, @Nullable Duration callTimeout) {
        this.maxCount = Math.min(maxCount, MAX_COUNT);
        this.callBudget = (double) NANOSECONDS.convert(latencyTarget) / CALLS_OF_LATENCY;
        this.timeout = callTimeout == null ? Double.POSITIVE_INFINITY : (double) NANOSECONDS.convert(callTimeout);
        this.count = Math.min(maxCount, FIRST_COUNT);
    }

    /** A batch with this many items is full. */
    int count() {
        return rechecking ? 1 : count;
    }

    /** So is one of this size, given how many items it has. */
    int bytes(int items) {
        return (probing && items < 2) || items < amortizing ? MAX_BYTES : MIN_BYTES;
    }

    /** About how many items of this size fill a batch. */
    double countOf(double bytesPerItem) {
        return Math.min(
                count,
                Math.min(MAX_BYTES / bytesPerItem, Math.max(MIN_BYTES / bytesPerItem, probing ? 2 : amortizing)));
    }

    /** Until then, a batch should not be queued: it would be of a size that the next answer corrects. */
    boolean knowsEnough() {
        return calls >= 2;
    }

    /** A batch of this size is on its way. */
    void sent(int items, long bytes) {
        if (calls == 0 && items > 1) {
            count = 1;
        }
        boolean isOutgrown = items > 1 && bytes - bytes / items > MIN_BYTES && bytes / items >= LARGE_ITEM;
        outgrown = isOutgrown ? outgrown + 1 : rechecking ? outgrown : 0;
        rechecking = isOutgrown
                && outgrown >= FIRST_RECHECK
                && (Long.bitCount(outgrown) == 1 || outgrown % RECHECK_INTERVAL == 0);
    }

    /** Infinite until a call has been seen. */
    double expectedNanos(int batches, long items) {
        return batches * perCall + items * perItem;
    }

    /** A call with this many items has lost its worker. The costs may have changed, so they are learnt anew. */
    void forget(int items) {
        if (items > largestSeen && items > FIRST_COUNT) {
            ceiling = items / 2;
        }
        small = null;
        large = null;
        largestSeen = 0;
        calls = 0;
        perCall = 0;
        perItem = Double.POSITIVE_INFINITY;
        probing = false;
        count = 1;
    }

    /** The time is the worker's, from decoding the batch to encoding its last result. */
    void learn(int items, long nanos, long resultBytes) {
        Call call = new Call(items, (double) Math.max(nanos, 1));
        calls++;
        largestSeen = Math.max(largestSeen, items);
        Call near = place(call);
        Call far = large != null && large.items >= 2 * near.items ? large : null;
        estimate(call, near, far);

        // Where the fixed part leaves no room, the target gives way: throughput is never less than half its best.
        double work =
                Math.min(Math.max(AMORTIZATION * perCall, MIN_WORK_NANOS), Math.max(callBudget - perCall, perCall));
        work = Math.min(work, (timeout - perCall) / 3);
        long wanted = (long) Math.min(work / perItem, (double) MAX_GROWTH * largestSeen);
        // One call with small results, such as a single item's, must not erase the memory of large ones.
        resultBytesPerItem = Math.max((double) resultBytes / items, resultBytesPerItem * 3 / 4);
        ceiling = calls % CALLS_TO_RELAX == 0 ? Math.min(2 * ceiling, MAX_COUNT) : ceiling;
        double most = Math.max(1, Math.min(Math.min(maxCount, ceiling), MAX_RESULT_BYTES / resultBytesPerItem));
        // It takes two sizes to tell the parts apart, and the very first call may have been slow for other reasons.
        probing = items == 1 && (far == null || calls % PROBE_INTERVAL == 2) && 3 * call.nanos < timeout;
        count = (int) Math.min(most, (double) (near.items > 1 ? 1 : Math.max(wanted, probing ? 2 : 1)));
        amortizing = AMORTIZATION * (perCall - NEGLIGIBLE_NANOS) / perItem;
    }

    /** Makes the call one of the line's points if it suits, and returns the near point. */
    private Call place(Call call) {
        if (small == null || call.items <= small.items) {
            large = large == null && small != null && small.items >= 2 * call.items ? small : large;
            small = call;
        } else {
            small = new Call(small.items, Math.min(small.nanos, call.nanos)); // Fewer items take no longer.
            large = call.items >= 2 * small.items ? call : large;
        }
        return small;
    }

    private void estimate(Call latest, Call near, @Nullable Call far) {
        // No item can cost more than its share of the latest call, whatever an earlier one suggested.
        perItem = latest.nanos / latest.items;
        perCall = 0;
        if (far != null) {
            perItem = Math.min(perItem, Math.max(far.nanos - near.nanos, 1) / (far.items - near.items));
            perCall = Math.max(0, near.nanos - perItem * near.items);
        }
    }
}
