package io.jetsnake.internal.environment;

import java.io.Serial;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Format 1: becomes settings by name. */
record EnvironmentSpec(
        Object project,
        Object pythonPath,
        Object files,
        Object variables,
        @Nullable String python,
        @Nullable String prebuilt,
        boolean installWithUv,
        @Nullable String wheelDir,
        CacheUse cacheUse,
        int gpusPerWorker)
        implements Serializable {
    enum CacheUse {
        USE,
        REFRESH,
        BYPASS
    }

    @Serial
    private Object readResolve() {
        Map<String, @Nullable Object> settings = new HashMap<>();
        settings.put("project", project);
        settings.put("pythonPath", pythonPath);
        settings.put("files", files);
        settings.put("variables", variables);
        settings.put("pythonExecutable", python);
        settings.put("prebuiltEnvironment", prebuilt);
        settings.put("installer", installWithUv ? "UV" : "PIP");
        settings.put("wheelDir", wheelDir);
        settings.put("cacheMode", cacheUse);
        settings.put("gpusPerWorker", gpusPerWorker);
        return settings;
    }
}
