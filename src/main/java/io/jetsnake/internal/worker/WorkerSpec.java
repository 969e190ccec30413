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
        int maxBatchSize,
        int maxItemSize,
        @Nullable Duration callTimeout,
        Duration slowCallWarning,
        int maxRetries,
        long memoryLimit,
        Duration startTimeout,
        Duration stopTimeout)
        implements Serializable {

    String handlerName() {
        return module + "." + function;
    }
}
