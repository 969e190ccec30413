package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import java.io.Serializable;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings that concern a stage's workers.
 *
 * @param memoryLimit in bytes; 0 for none
 * @param latencyTarget null for the default
 * @param linger null for none
 */
public record WorkerSpec(
        String module,
        String function,
        Kind kind,
        Class<?> resultType,
        int maxBatchSize,
        int maxItemSize,
        @Nullable Duration callTimeout,
        Duration slowCallWarning,
        int maxRetries,
        int maxConsecutiveFailures,
        long memoryLimit,
        Duration startTimeout,
        Duration stopTimeout,
        @Nullable Duration latencyTarget,
        @Nullable Duration linger,
        boolean forkAfterImport)
        implements Serializable {

    /** The worker knows these names too. */
    public enum Kind {
        STRINGS,
        MAP,
        FLAT_MAP,
        TRY_MAP
    }

    public Deadline setupDeadline(BooleanSupplier cancelled) {
        return new Deadline(startTimeout, "Raise the limit with setSetupTimeout.", cancelled);
    }

    /** Whether a worker may start long after the set-up. */
    public boolean replacesWorkers() {
        return maxRetries > 0 || memoryLimit > 0 || keepsFailures();
    }

    String handlerName() {
        return module + "." + function;
    }

    boolean keepsFailures() {
        return kind == Kind.TRY_MAP;
    }
}
