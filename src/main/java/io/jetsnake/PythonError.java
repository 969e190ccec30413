package io.jetsnake;

import io.jetsnake.internal.codec.ItemFailure;
import java.io.Serializable;

/**
 * Why one item of a {@code tryMap} or {@code tryFlatMap} stage, or one call of a {@link PythonService}, has no result.
 *
 * @param type the class name of the Python exception, such as {@code ValueError}; empty for the other kinds
 * @param message short, for a log line
 * @param details the traceback, or for a lost worker its fate, Python stack and last output
 */
public record PythonError(Kind kind, String type, String message, String details) implements Serializable {
    static PythonError of(ItemFailure failure) {
        return new PythonError(
                failure.kind() == ItemFailure.Kind.INVALID_INPUT
                        ? Kind.INVALID_VALUE
                        : Kind.valueOf(failure.kind().name()),
                failure.type(),
                failure.message(),
                failure.details());
    }

    /** What went wrong. */
    public enum Kind {
        /** The handler raised an exception, or returned one in the item's place. */
        EXCEPTION,
        /** The worker died on this item. */
        CRASH,
        /** The call timeout passed on this item. */
        TIMEOUT,
        /** The input cannot be converted for Python, or the result cannot come back as the stage's type. */
        INVALID_VALUE
    }

    @Override
    public String toString() {
        return (type.isEmpty() ? kind : type) + ": " + message;
    }
}
