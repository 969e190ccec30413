package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.ItemFailure;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The input of one call of the handler. It keeps its items until they are answered, so they can be sent again. */
public final class Batch {
    private final List<Object> items;
    /** What remains of it is yet to be written. */
    final ByteBuffer frame;

    final int bytes;
    /** How many of its items the handler gets. */
    final int callSize;

    private final @Nullable ItemFailure rejection;
    private int answered;
    private long callNanos;
    private long resultBytes;
    private boolean midItem;

    Batch(List<Object> items, int callSize, ByteBuffer frame, SharedMemory shared) {
        this.callSize = callSize;
        this.items = items;
        this.bytes = frame.limit();
        this.frame = shared.offer(frame);
        this.rejection = null;
    }

    /** One item that cannot be sent. */
    Batch(List<Object> items, ItemFailure rejection) {
        this.callSize = 0;
        this.items = items;
        this.frame = ByteBuffer.allocate(0);
        this.bytes = 0;
        this.rejection = rejection;
    }

    public @Nullable ItemFailure rejection() {
        return rejection;
    }

    int size() {
        return items.size();
    }

    /** They add up, since a batch may be answered in parts. */
    public void addCosts(long nanos, long bytesOfResults) {
        callNanos += nanos;
        resultBytes += bytesOfResults;
    }

    long callNanos() {
        return callNanos;
    }

    long resultBytes() {
        return resultBytes;
    }

    int answeredCount() {
        return answered;
    }

    /** Whether some outputs of the oldest unanswered item have come, but not all. */
    boolean isMidItem() {
        return midItem;
    }

    /** Returns the oldest unanswered item, which stays so. */
    List<Object> answerInPart() {
        midItem = true;
        return items.subList(answered, answered + 1);
    }

    int unansweredCount() {
        return items.size() - answered;
    }

    public List<Object> unanswered() {
        return items.subList(answered, items.size());
    }

    /** Marks the oldest unanswered items as answered, and returns them. */
    public List<Object> answer(int count) {
        answered += count;
        midItem &= count == 0;
        return count == items.size() ? items : items.subList(answered - count, answered);
    }
}
