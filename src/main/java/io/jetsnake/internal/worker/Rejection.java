package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.ItemFailure;

/** An item cannot be sent. */
public final class Rejection extends RuntimeException {
    private final transient ItemFailure failure;

    public Rejection(ItemFailure failure) {
        super(failure.details(), null, false, false);
        this.failure = failure;
    }

    public ItemFailure failure() {
        return failure;
    }
}
