package io.jetsnake.internal.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The batches that a worker has yet to answer, oldest first, and the bounds on them. */
final class InFlight {
    static final int MAX_BYTES = 1 << 20;
    /** Enough to keep Python busy while Jet's thread is away. More would only keep watermarks and snapshots waiting. */
    private static final double MAX_NANOS = 10e6;
    /** One batch may always wait behind the one that runs, unless that is larger than this. */
    private static final int MAX_BYTES_TO_OVERLAP = 8 << 20;

    private final Deque<Batch> batches = new ArrayDeque<>();
    private long bytes;
    private long items;

    boolean isEmpty() {
        return batches.isEmpty();
    }

    int size() {
        return batches.size();
    }

    Batch oldest() {
        return batches.element();
    }

    @Nullable
    Batch newest() {
        return batches.peekLast();
    }

    /** For another batch behind those that are there. */
    boolean hasRoom(BatchSizer sizer) {
        if (batches.size() == 1) {
            return bytes < MAX_BYTES_TO_OVERLAP && sizer.knowsEnough();
        }
        return batches.size() < SharedMemory.SLOTS
                && bytes < MAX_BYTES
                && sizer.expectedNanos(batches.size(), items) < MAX_NANOS;
    }

    /** How many batches of this size are let in. */
    static int depthFor(BatchSizer sizer, int items) {
        return (int) Math.max(1, Math.min(SharedMemory.SLOTS, MAX_NANOS / sizer.expectedNanos(1, items)));
    }

    void add(Batch batch) {
        batches.add(batch);
        bytes += batch.bytes;
        items += batch.size();
    }

    void removeOldest() {
        Batch batch = batches.remove();
        bytes -= batch.bytes;
        items -= batch.size();
    }

    /** Removes all batches, and returns their unanswered items. */
    List<Object> takeBack() {
        List<Object> unanswered = new ArrayList<>();
        while (!isEmpty()) {
            unanswered.addAll(oldest().unanswered());
            removeOldest();
        }
        return unanswered;
    }
}
