package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Takes one processor's items to Python and brings the answers back, each once and in order. One thread calls it again
 * and again; no method waits. A fault that ends the job is a {@link Failure}.
 */
public interface WorkerChannel {

    /** Returns false if there is no room for the item now. */
    boolean offer(Object item);

    /**
     * Sends what is due, and returns whether that made room.
     *
     * @param flush whether no more items are coming for now
     */
    boolean send(boolean flush);

    /** The next answer, which may be empty, or null if nothing has come. Not calling this is what holds Python back. */
    @Nullable
    Answer poll();

    /** Whether polling on is better than letting the thread park. It holds only for a fraction of a millisecond. */
    default boolean isAboutToAnswer() {
        return false;
    }

    /** For when everything is answered. Returns true once the workers that nobody else needs have closed and gone. */
    boolean finish();
}
