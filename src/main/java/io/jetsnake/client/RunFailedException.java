package io.jetsnake.client;

/** The work could not be done, for a reason that the message gives. */
public final class RunFailedException extends RuntimeException {
    public RunFailedException(String message) {
        super(message);
    }
}
