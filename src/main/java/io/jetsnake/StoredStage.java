package io.jetsnake;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.control.Plugin;
import io.jetsnake.internal.jet.KeyFunction;
import io.jetsnake.internal.jet.ResultFactory;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serial;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster keeps of a stage for as long as its job exists. It is the only class of ours in there, so its name and
 * its component never change. When it is read, it joins the implementation to the API's types, which that does not know.
 *
 * @param settings from {@link StageSettings#toStored}, with their format
 */
record StoredStage(Map<String, Object> settings) implements Serializable {
    /** The reader of format 1 finds this method by its name. */
    static ProcessorMetaSupplier vertex(StageSettings settings) {
        Plugin plugin = settings.find(Setting.PLUGIN)
                .map(own -> new UsersPlugin((PythonPlugin) own))
                .orElse(null);
        return new StageMetaSupplier(latest -> new StoredStage(latest.toStored()), settings, plugin, Results.INSTANCE);
    }

    /** The key function of a stateful stage is stored apart, on its edge, with only the settings that it needs. */
    static KeyFunction keyFunction(StageSettings settings) {
        StageSettings needed = StageSettings.DEFAULTS
                .with(Setting.KEY_FN, settings.get(Setting.KEY_FN))
                .with(Setting.CONVERTERS, settings.get(Setting.CONVERTERS));
        return new KeyFunction(new StoredStage(needed.toStored()), needed);
    }

    @Serial
    private Object readResolve() {
        // The members' own Jetsnake hides a job's classes of the same name, and the earliest lacked this one.
        if (!Objects.equals(StoredStage.class.getClassLoader(), PythonTransforms.class.getClassLoader())) {
            throw new JetException(
                    "The Python stage is from a later Jetsnake than the one on this class path. Upgrade that");
        }
        StageSettings read = StageSettings.fromStored(settings);
        return read.has(Setting.PROJECT) ? vertex(read) : keyFunction(read);
    }

    private record UsersPlugin(PythonPlugin plugin) implements Plugin {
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

    private enum Results implements ResultFactory {
        INSTANCE;

        @Override
        public Object success(@Nullable Object input, Object value, @Nullable String version) {
            return new PythonResult<>(input, value, null, version);
        }

        @Override
        public Object failure(@Nullable Object input, ItemFailure failure, @Nullable String version) {
            return new PythonResult<>(input, null, PythonError.of(failure), version);
        }
    }
}
