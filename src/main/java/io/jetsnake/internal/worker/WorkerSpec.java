package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.codec.Conversions;
import java.io.Serializable;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings that concern a stage's workers.
 *
 * @param memoryLimit in bytes; 0 for none
 * @param latencyTarget null for the default
 * @param linger null for none
 * @param customConversions null for the default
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
        boolean forkAfterImport,
        @Nullable Conversions customConversions)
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

    public Conversions conversions() {
        return Objects.requireNonNullElse(customConversions, Conversions.DEFAULT);
    }

    String handlerName() {
        return module.equals("jetsnake._steps") ? "the step" : module + "." + function;
    }

    boolean keepsFailures() {
        return kind == Kind.TRY_MAP;
    }
}
