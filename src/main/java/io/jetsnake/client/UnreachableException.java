package io.jetsnake.client;

/** No member of the cluster answers. */
public final class UnreachableException extends RuntimeException {
    public UnreachableException(String message) {
        super(message);
    }
}
