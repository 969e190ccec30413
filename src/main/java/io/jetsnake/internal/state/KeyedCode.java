package io.jetsnake.internal.state;

import io.jetsnake.internal.worker.Meter;
import io.jetsnake.internal.worker.WorkerSlot;
import org.jspecify.annotations.Nullable;

/** One version of a stateful stage's code, as one processor has it. */
public interface KeyedCode {
    WorkerSlot slot();

    Meter meter();

    default @Nullable String name() {
        return null;
    }

    /** Whether the version before it still stands by. */
    default boolean isOnProbation() {
        return false;
    }

    /** It has been given an entry on probation. */
    default void noteUse() {}

    /** A batch has succeeded, and its changes are about to count. It throws if the version has failed elsewhere. */
    default void beginWriting() {}

    /** Whether it has to give way, for a fault that need not be this processor's. */
    default boolean hasFailed() {
        return false;
    }

    /** For a fault on probation. Returns the version before it, or null if the probation is over. */
    default @Nullable KeyedCode giveWay(RuntimeException fault) {
        return null;
    }

    /** Code that is never replaced. */
    record Fixed(WorkerSlot slot, Meter meter) implements KeyedCode {}
}
