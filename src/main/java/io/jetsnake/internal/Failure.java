package io.jetsnake.internal;

import org.jspecify.annotations.Nullable;

/** A fault whose message is written for the job's submitter. The stage adds its own name and the member's. */
public class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    public Failure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Any exception in words: a failure's message, or else the type as well. */
    public static String describe(Throwable error) {
        return error instanceof Failure ? String.valueOf(error.getMessage()) : error.toString();
    }
}
