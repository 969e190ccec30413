package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.control.Plugin;
import io.jetsnake.internal.control.PluginHost;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The stage on the job's coordinator, where its plugin lives. Jet reads it anew from its stored form for each execution. */
public final class StageMetaSupplier implements ProcessorMetaSupplier {
    private static final long serialVersionUID = 1L;

    private final transient Function<StageSettings, Serializable> storedForm;
    private final transient @Nullable Plugin plugin;
    private final transient ResultFactory results;
    private transient volatile StageSettings settings;
    private transient @Nullable PluginHost host;
    private transient @Nullable JobGuard guard;
    private transient @Nullable CompletableFuture<Void> ended;

    /** @param storedForm makes what is serialized in place of this, and has to turn back into it */
    public StageMetaSupplier(
            Function<StageSettings, Serializable> storedForm,
            StageSettings settings,
            @Nullable Plugin plugin,
            ResultFactory results) {
        this.storedForm = storedForm;
        this.settings = settings;
        this.plugin = plugin;
        this.results = results;
    }

    public StageSettings settings() {
        return settings;
    }

    /** For while the pipeline is planned. */
    public synchronized <T> void set(Setting<T> setting, T value) {
        settings = settings.with(setting, value);
    }

    @Override
    public synchronized void init(Context context) {
        Replays.refuseLossOfState(settings, context);
        JobMetadata.migrate(settings, context);
        CompletableFuture<Void> end = new CompletableFuture<>();
        ended = end;
        new StartNotice(context).relayTermination(end);
        // With checkpoints, the guard has to admit the job before that takes their directory.
        guard = CheckpointPlan.isWantedBy(context.jobConfig()) ? null : JobGuard.claim(context);
        if (guard != null) {
            guard.admit();
        }
        if (plugin != null) {
            host = PluginHost.acquire(plugin, context, settings);
        }
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> new StageSupplier(settings.without(Setting.PLUGIN).toStored(), results);
    }

    @Override
    public boolean closeIsCooperative() {
        return plugin == null && guard == null;
    }

    @Override
    public synchronized void close(@Nullable Throwable error) {
        if (ended != null) {
            ended.complete(null);
        }
        PluginHost held = host;
        host = null;
        if (held != null) {
            held.release();
        }
        if (guard != null) {
            guard.executionEnded(error);
        }
    }

    @Serial
    private Object writeReplace() {
        return storedForm.apply(settings);
    }
}
