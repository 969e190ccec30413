package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.wire.PickleWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;

/** Encodes items into the next batch until that is full, by count or by size. */
final class Batcher {
    /** Small enough for the CPU's cache and for several to fit in the socket, large enough to hide a call's cost. */
    private static final int FULL_BYTES = 96 << 10;

    private static final int FULL_COUNT = 1024;

    private final int fullCount;
    private final int maxItemSize;
    private final UnaryOperator<Object> payloadOf;
    /** Items that a lost worker did not answer. They go before any new ones. */
    private final Deque<Object> backlog = new ArrayDeque<>();

    private List<Object> items = new ArrayList<>();
    private PickleWriter writer = new PickleWriter();
    private PickleWriter previousWriter = new PickleWriter();

    Batcher(WorkerSpec spec, UnaryOperator<Object> payloadOf) {
        this.fullCount = Math.min(spec.maxBatchSize(), FULL_COUNT);
        this.maxItemSize = spec.maxItemSize();
        this.payloadOf = payloadOf;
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
        return items.size() >= fullCount || (!items.isEmpty() && writer.size() >= FULL_BYTES);
    }

    /** Closes the batch. Its frame holds until the next call, so it has to be written by then. */
    Batch take() {
        writer.endList();
        Batch batch = new Batch(items, writer.finish(FrameType.BATCH));
        PickleWriter free = previousWriter;
        previousWriter = writer;
        writer = free;
        startOver();
        return batch;
    }

    /** Puts items back, ahead of all that are waiting. */
    void putBack(List<Object> unanswered) {
        for (List<Object> earlier : List.of(items, unanswered)) {
            for (int i = earlier.size() - 1; i >= 0; i--) {
                backlog.addFirst(earlier.get(i));
            }
        }
        startOver();
    }

    private void startOver() {
        items = new ArrayList<>(items.size());
        while (!backlog.isEmpty() && !isFull()) {
            add(backlog.remove());
        }
    }

    private void add(Object item) {
        if (items.isEmpty()) {
            writer.begin();
            writer.beginList();
        }
        Object payload = payloadOf.apply(item);
        if (!(payload instanceof String text)) {
            throw new Failure(
                    "this stage takes strings, but got a " + payload.getClass().getName());
        }
        // No string is shorter in bytes than in characters, so most are refused without being encoded.
        if (text.length() > maxItemSize || writer.string(text, maxItemSize) > maxItemSize) {
            throw new Failure("an input of " + text.length() + " characters is over the limit of " + maxItemSize
                    + " bytes for one item. Send less, or raise the limit with setMaxItemSize");
        }
        items.add(item);
    }
}
