package io.jetsnake.internal.worker;

import io.jetsnake.internal.wire.ItemFailure;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The input of one call of the handler. It keeps its items until they are answered, so they can be sent again. */
final class Batch {
    private final List<Object> items;
    private final ByteBuffer frame;
    private final int bytes;
    private final @Nullable ItemFailure rejection;
    private int answered;
    private long handlerNanos;

    Batch(List<Object> items, ByteBuffer frame, SharedMemory shared) {
        this.items = items;
        this.bytes = frame.limit();
        this.frame = shared.offer(frame);
        this.rejection = null;
    }

    /** One item that cannot be sent. */
    Batch(List<Object> items, ItemFailure rejection) {
        this.items = items;
        this.frame = ByteBuffer.allocate(0);
        this.bytes = 0;
        this.rejection = rejection;
    }

    @Nullable
    ItemFailure rejection() {
        return rejection;
    }

    /** What remains of it is yet to be written. */
    ByteBuffer frame() {
        return frame;
    }

    int bytes() {
        return bytes;
    }

    int size() {
        return items.size();
    }

    /** Returns the sum so far, since a batch may be answered in parts. */
    long addHandlerNanos(long nanos) {
        handlerNanos += nanos;
        return handlerNanos;
    }

    int unansweredCount() {
        return items.size() - answered;
    }

    List<Object> unanswered() {
        return items.subList(answered, items.size());
    }

    /** Marks the oldest unanswered items as answered, and returns them. */
    List<Object> answer(int count) {
        answered += count;
        return count == items.size() ? items : items.subList(answered - count, answered);
    }
}
