package io.jetsnake.internal.jet;

import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.worker.Meter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A processor's part in publishing the plugin's metrics: only a processor can give Jet a metric. */
final class PluginReporter {
    private final @Nullable PluginClient plugin;
    private final boolean publishes;
    private Map<String, Long> published = Map.of();
    private boolean finished;

    PluginReporter(@Nullable PluginClient plugin, boolean publishes) {
        this.plugin = plugin;
        this.publishes = publishes;
    }

    @SuppressWarnings("ReferenceEquality")
    void publish(Meter meter) {
        if (plugin != null && publishes && plugin.metrics() != published) {
            published = plugin.metrics();
            published.forEach(meter::setGauge);
        }
    }

    /** For when the processor's worker is gone. Returns true once the final values are out. */
    boolean finish(Meter meter) {
        if (plugin == null) {
            return true;
        }
        if (!finished) {
            finished = true;
            plugin.workerFinished();
        }
        boolean done = !publishes || plugin.hasReported();
        publish(meter);
        return done;
    }
}
