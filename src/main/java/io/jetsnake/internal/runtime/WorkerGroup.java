package io.jetsnake.internal.runtime;

import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.worker.WorkerChannel;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one stage on this member, as its processors see them. Whether each processor has a worker of its own, they
 * share a pool, or several versions run side by side is a matter of the group, and each has one {@link WorkerChannel} to it.
 */
public interface WorkerGroup {
    /** Waits a moment. Returns true once every worker has imported the handler, and throws a {@link Failure} if one cannot. */
    boolean awaitStart(Duration patience);

    /**
     * For after the start.
     *
     * @param state null in a stateless stage
     */
    WorkerChannel channel(int processor, @Nullable EntryProtocol state);

    /** Gives the sink tags, and the metrics that this processor is to publish with them. Any thread may ask. */
    void report(int processor, BiConsumer<Map<String, String>, Map<String, Long>> sink);

    /** Jet has closed the processor. This does not wait. */
    default void release(int processor) {}

    /** Ends the workers that are left in a hurry, and waits until all is removed. */
    void close(boolean succeeded);
}
