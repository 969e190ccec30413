package io.jetsnake;

import java.io.Serial;
import java.io.Serializable;

/** Format 1: becomes the user's plugin. */
record PluginAdapter(Object plugin) implements Serializable {
    @Serial
    private Object readResolve() {
        return plugin;
    }
}
