package io.jetsnake;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.stage.Plugin;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the implementation's interface out of the public one. It is stored with the job under this name. */
record PluginAdapter(PythonPlugin plugin) implements Plugin {
    /** Stages that were given the same object share one instance. */
    String id() {
        return plugin.getClass().getName() + "-" + Integer.toHexString(System.identityHashCode(plugin));
    }

    @Override
    public Map<String, String> init(ProcessorMetaSupplier.Context context) throws Exception {
        return plugin.init(context);
    }

    @Override
    public void registerMetrics(BiConsumer<String, LongSupplier> registry) {
        plugin.registerMetrics(registry::accept);
    }

    @Override
    public @Nullable Object receive(@Nullable Object message) throws Exception {
        return plugin.receive(message);
    }

    @Override
    public void shutdown() throws Exception {
        plugin.shutdown();
    }
}
