package io.jetsnake.internal.service;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What answers a {@code PythonService}'s calls. Any thread may use it. */
public interface Responder {
    /** The flag says whether the caller may do more with the future than wait for it. */
    CompletableFuture<Object> call(Object item, boolean hasCallbacks);

    /** Gives the call up after this long. */
    CompletableFuture<Object> callWithin(Object item, long nanos, Supplier<Exception> late);

    Map<String, Long> metrics();

    /** If it is patient, calls that are under way get the clean-up timeout to finish. */
    void close(boolean patient);
}
