package io.jetsnake.internal.worker;

import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Format 1: becomes settings by name. */
record WorkerSpec(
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
    enum Kind {
        STRINGS,
        MAP,
        FLAT_MAP,
        TRY_MAP
    }

    @Serial
    private Object readResolve() {
        Map<String, @Nullable Object> settings = new HashMap<>();
        settings.put("handlerModule", module);
        settings.put("handlerFunction", function);
        settings.put("codec", kind == Kind.STRINGS ? "STRINGS" : "VALUES");
        settings.put("cardinality", kind == Kind.FLAT_MAP ? "MANY" : "ONE");
        settings.put("failurePolicy", kind == Kind.TRY_MAP ? "DEAD_LETTER" : "FAIL");
        settings.put("resultType", resultType);
        settings.put("maxBatchSize", maxBatchSize);
        settings.put("maxItemSize", maxItemSize);
        settings.put("callTimeout", callTimeout);
        settings.put("slowCallWarning", slowCallWarning);
        settings.put("maxRetries", maxRetries);
        settings.put("maxConsecutiveFailures", maxConsecutiveFailures);
        settings.put("workerMemoryLimit", memoryLimit);
        settings.put("setupTimeout", startTimeout);
        settings.put("cleanupTimeout", stopTimeout);
        settings.put("latencyTarget", latencyTarget);
        settings.put("lingerTime", linger);
        settings.put("forkAfterImport", forkAfterImport);
        return settings;
    }
}
