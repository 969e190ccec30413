package io.jetsnake.internal;

/** A failure that another attempt would only repeat. */
public final class Refusal extends Failure {
    public Refusal(String message) {
        super(message);
    }
}
