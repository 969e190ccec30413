package io.jetsnake.client;

/** Something is wrong with the arguments or the input. */
public final class UsageException extends RuntimeException {
    public UsageException(String message) {
        super(message);
    }
}
