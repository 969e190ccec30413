package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.wire.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes answers of what a worker sends for the oldest batch. It is given frames only while it is empty. */
public interface AnswerReader {
    /** Items to send again, ahead of all others. The first so many of them go in small batches. */
    record Redo(List<Object> items, int suspects) {}

    /** Marks what the frame answers in the batch, and returns how many of the user's items are done by that. */
    int readResults(Frame frame, Batch batch);

    void readOutputs(Frame frame, Batch batch);

    /** Answers the batch's only unanswered item, which could not be sent or has cost its worker. */
    void fail(Batch batch, ItemFailure failure);

    /** What was coming is sent again. */
    void dropUnfinished();

    boolean isEmpty();

    /** Does a bounded amount of work, so the answer may be empty. */
    Answer take();

    /** Whether no batch may be sent until the last has been taken, since that may need a {@link Redo}. */
    default boolean mayRedo() {
        return false;
    }

    default @Nullable Redo takeRedo() {
        return null;
    }
}
