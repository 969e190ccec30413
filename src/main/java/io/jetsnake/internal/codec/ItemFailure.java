package io.jetsnake.internal.codec;

/**
 * Why one item has no result.
 *
 * @param type the name of the Python exception; empty if there was none
 * @param details a traceback, or the full report on a lost worker
 */
public record ItemFailure(Kind kind, String type, String message, String details) {
    public enum Kind {
        EXCEPTION,
        CRASH,
        TIMEOUT,
        INVALID_VALUE,
        /** Of the input, which never reached the handler. Users see it as the one before. */
        INVALID_INPUT
    }

    public static ItemFailure of(Kind kind, String report) {
        return new ItemFailure(kind, "", report.lines().findFirst().orElse(""), report);
    }

    public boolean hasCostAWorker() {
        return kind == Kind.CRASH || kind == Kind.TIMEOUT;
    }
}
