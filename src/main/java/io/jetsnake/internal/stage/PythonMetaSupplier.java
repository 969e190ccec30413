package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The stage on the job's coordinator, where its plugin lives. Jet deserializes it anew for each execution. Its name and
 * fields are stored with the job.
 */
final class PythonMetaSupplier implements ProcessorMetaSupplier {
    private static final long serialVersionUID = 1L;

    private final StageSpec spec;
    private final @Nullable Plugin plugin;
    private transient @Nullable PluginHost host;
    private transient @Nullable CompletableFuture<Void> ended;

    PythonMetaSupplier(StageSpec spec, @Nullable Plugin plugin) {
        this.spec = spec;
        this.plugin = plugin;
    }

    @Override
    public boolean initIsCooperative() {
        return true;
    }

    @Override
    public synchronized void init(Context context) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        ended = end;
        StartNotice notice = new StartNotice(context);
        Thread relay = new Thread(() -> notice.relayTermination(end), "jetsnake start");
        relay.setDaemon(true);
        relay.start();
        if (plugin != null) {
            host = PluginHost.acquire(plugin, requireNonNull(spec.pluginId()), context, spec.worker());
        }
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> new PythonSupplier(spec);
    }

    @Override
    public boolean closeIsCooperative() {
        return plugin == null;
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
    }
}
