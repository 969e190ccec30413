package io.jetsnake.internal.service;

import java.util.concurrent.CompletableFuture;

/**
 * One request to a service. Its future is the caller's, who may cancel it or complete it otherwise.
 */
final class Call {
    final Object item;
    final CompletableFuture<Object> result = new CompletableFuture<>();
    /** Whether the caller may have attached code to the future, which must not run on a worker loop's thread. */
    final boolean hasCallbacks;

    Call(Object item, boolean hasCallbacks) {
        this.item = item;
        this.hasCallbacks = hasCallbacks;
    }
}
