package io.jetsnake.internal.worker;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings that concern a stage's workers.
 *
 * @param memoryLimit in bytes; 0 for none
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
        Duration stopTimeout)
        implements Serializable {

    /** The worker knows these names too. */
    public enum Kind {
        STRINGS,
        MAP,
        FLAT_MAP,
        TRY_MAP
    }

    String handlerName() {
        return module + "." + function;
    }

    boolean keepsFailures() {
        return kind == Kind.TRY_MAP;
    }
}
