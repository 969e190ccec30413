package io.jetsnake.internal.stage;

import java.io.Serial;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Format 1: becomes all of a stage's settings by name. */
record StageSpec(
        Map<String, @Nullable Object> environment,
        Map<String, @Nullable Object> worker,
        String user,
        Object parameters,
        Object lookupMaps,
        @Nullable String pluginId,
        @Nullable Object inputFn)
        implements Serializable {
    @Serial
    private Object readResolve() {
        Map<String, @Nullable Object> settings = new HashMap<>(environment);
        settings.putAll(worker);
        settings.put("user", user);
        settings.put("parameters", parameters);
        settings.put("lookupMaps", lookupMaps);
        settings.put("pluginId", pluginId);
        settings.put("inputFn", inputFn);
        return settings;
    }
}
