package io.jetsnake.internal.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.BatchWriter;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes items into the next batch until that is full, by count or by size. */
final class Batcher {
    /** Each round of the search for a fatal item costs a worker, so it cuts finer than in halves. */
    private static final int SUSPECT_PARTS = 32;

    private final StageSettings settings;
    private final BatchWriter writer;
    final BatchSizer sizer;
    private final long lingerNanos;
    /** Items that go before any new ones: those that a lost worker did not answer, or one that fitted no batch. */
    private final Deque<Object> backlog = new ArrayDeque<>();

    private List<Object> items = new ArrayList<>();
    /** Whether the batch can take no more, whatever its size. */
    private boolean sealed;

    private long opened;
    private @Nullable ItemFailure rejection;
    /** How many of the next items were in a call that lost its worker. */
    private int suspects;

    private int suspectsPerBatch;
    private double bytesPerItem = 1;

    Batcher(StageSettings settings, BatchWriter writer) {
        this.settings = settings;
        this.writer = writer;
        this.sizer = new BatchSizer(
                settings.find(Setting.MAX_BATCH_SIZE).orElse(Integer.MAX_VALUE),
                settings.get(Setting.LATENCY_TARGET),
                settings.find(Setting.CALL_TIMEOUT).orElse(null));
        this.lingerNanos = NANOSECONDS.convert(settings.get(Setting.LINGER_TIME));
    }

    /** A little under what fills a batch, so that items of varying size still fit into one. */
    int expectedSize() {
        return (int) Math.max(1, sizer.countOf(bytesPerItem / 0.9));
    }

    /** Returns false if there is no room. */
    boolean offer(Object item) {
        if (isFull()) {
            return false;
        }
        add(item);
        return true;
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    /** Always true while there is a backlog. */
    boolean isFull() {
        return !backlog.isEmpty() || hasNoRoom();
    }

    /** Whether the batch should wait for more items, though the worker is idle. */
    boolean lingers() {
        return lingerNanos > 0 && !isFull() && System.nanoTime() - opened < lingerNanos;
    }

    /** Closes the batch. Its frame holds until the next call, so it has to be written by then. */
    Batch take(SharedMemory shared) {
        int callSize = items.size() - writer.others();
        Batch batch =
                rejection == null ? new Batch(items, callSize, writer.finish(), shared) : new Batch(items, rejection);
        sizer.sent(callSize, batch.bytes);
        bytesPerItem = rejection == null ? (double) batch.bytes / batch.size() : bytesPerItem;
        suspects = Math.max(0, suspects - items.size());
        startOver();
        return batch;
    }

    /** Puts items back, ahead of all that are waiting. The first so many of them go in small batches. */
    void putBack(List<Object> unanswered, int suspectCount) {
        for (List<Object> earlier : List.of(items, unanswered)) {
            for (int i = earlier.size() - 1; i >= 0; i--) {
                backlog.addFirst(earlier.get(i));
            }
        }
        if (suspectCount > 0) {
            sizer.forget(suspectCount);
        }
        suspects = suspectCount;
        suspectsPerBatch = (suspectCount + SUSPECT_PARTS - 1) / SUSPECT_PARTS;
        writer.discard();
        startOver();
    }

    private boolean hasNoRoom() {
        int callSize = items.size() - writer.others();
        return sealed
                || callSize >= sizer.count()
                || (suspects > 0 && items.size() >= suspectsPerBatch)
                || writer.size() >= sizer.bytes(callSize);
    }

    private void startOver() {
        items = new ArrayList<>(items.size());
        rejection = null;
        sealed = false;
        while (!backlog.isEmpty() && !hasNoRoom()) {
            add(backlog.remove());
        }
    }

    private void add(Object item) {
        if (lingerNanos > 0 && items.isEmpty()) {
            opened = System.nanoTime();
        }
        try {
            if (writer.add(item)) {
                items.add(item);
                return;
            }
        } catch (Rejection e) {
            if (!settings.keepsFailures()) {
                throw new Failure(e.failure().details());
            }
            if (items.isEmpty()) {
                // It is a batch of its own that is never sent, which keeps its place in the order.
                rejection = e.failure();
                items.add(item);
                sealed = true;
                return;
            }
        }
        backlog.addFirst(item);
        sealed = true;
    }
}
