package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.Answer;
import java.util.List;

/** Items that a worker has taken from a {@link Backlog}, and where their answers go. Its worker loop's thread calls it. */
public interface Share {
    List<Object> items();

    /** Asked before each step towards its answers. False holds the worker back. */
    default boolean wantsAnswers() {
        return true;
    }

    /** Whether nobody waits for its answers any more. */
    default boolean isAbandoned() {
        return false;
    }

    /** For its next items, in order. */
    void deliver(Answer answer, long resultBytes);
}
