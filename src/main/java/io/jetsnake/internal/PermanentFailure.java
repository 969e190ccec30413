package io.jetsnake.internal;

/** A failure that another attempt would only repeat. */
public final class PermanentFailure extends Failure {
    public PermanentFailure(String message) {
        super(message);
    }
}
