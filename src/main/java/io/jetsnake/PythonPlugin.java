package io.jetsnake;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import java.io.Serializable;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Java code that a job's Python workers share, such as a model registry's client or a cluster-wide counter.
 *
 * <pre>{@code
 * class Tickets implements PythonPlugin {
 *     private long issued;
 *
 *     public Object receive(Object message) { // Answers jetsnake.context().ask(message).
 *         return ++issued;
 *     }
 * }
 * config.setPlugin(new Tickets());
 * }</pre>
 *
 * <p>Choose a plugin only for what has to be in one place. {@link PythonServiceConfig#setParameter} is simpler for a fixed
 * value, {@link PythonServiceConfig#addLookupMap} is faster for reference data, and a stateful stage outlasts a restart.
 *
 * <p>One instance is live for each execution of the job, on the member that coordinates it, even if several stages have
 * it. A restart deserializes a fresh one. One thread makes all calls, one at a time, so a plugin needs no locks, and a
 * slow call holds up every worker that waits for it.
 */
public interface PythonPlugin extends Serializable {
    /**
     * Runs before any worker starts. An exception fails the job.
     *
     * @return what every worker reads as {@code jetsnake.context().plugin_settings}
     */
    default Map<String, String> init(ProcessorMetaSupplier.Context context) throws Exception {
        return Map.of();
    }

    /** Runs after {@link #init}. */
    default void registerMetrics(MetricRegistry metrics) {}

    /**
     * Handles a worker's {@code ask} or {@code send}. One worker's messages come in order. An exception is raised in
     * the handler that asked, or logged if nobody waits.
     *
     * @param message as a result of type {@code Object} would be: a dict is a {@code Map}, an int a {@code Long}
     * @return the answer to an {@code ask}
     */
    default @Nullable Object receive(@Nullable Object message) throws Exception {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement receive");
    }

    /** Runs once after all workers have ended, however the execution ended, and also if {@link #init} threw. */
    default void shutdown() throws Exception {}

    /** Takes a plugin's metrics. */
    interface MetricRegistry {
        /** The value is read about once a second and at the end, and shown as a metric of the stage. */
        void register(String name, LongSupplier value);
    }
}
