package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.Answer;
import java.util.List;

/** Items that go to one worker together, and where their answers go. The thread that drives that worker calls it. */
public abstract class Share {
    /** Those that have yet to be answered in full, oldest first. */
    protected final List<Object> unanswered;

    /** It keeps the list, and changes it. */
    protected Share(List<Object> items) {
        this.unanswered = items;
    }

    /** Asked before each step towards its answers. False holds the worker back. */
    protected boolean wantsAnswers() {
        return true;
    }

    /** Whether nobody waits for its answers any more. */
    protected boolean isAbandoned() {
        return false;
    }

    /** For its next items, in order. */
    protected abstract void deliver(Answer answer);
}
