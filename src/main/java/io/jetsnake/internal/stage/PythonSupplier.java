package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Ties a {@link StageRuntime} to one execution on one member. */
final class PythonSupplier implements ProcessorSupplier {
    private static final long serialVersionUID = 1L;

    private final StageSpec spec;
    private transient @Nullable StageRuntime runtime;
    private transient boolean closed;

    PythonSupplier(StageSpec spec) {
        this.spec = spec;
    }

    /** It only starts a thread, so it need not queue behind other jobs for Jet's few blocking threads. */
    @Override
    public boolean initIsCooperative() {
        return true;
    }

    @Override
    public synchronized void init(Context context) {
        if (!closed) {
            runtime = new StageRuntime(spec, context);
        }
    }

    @Override
    public synchronized Collection<? extends Processor> get(int count) {
        return requireNonNull(runtime, "the execution has ended").processors();
    }

    /** Jet may call this without {@code init}, or during it. */
    @Override
    public void close(@Nullable Throwable error) {
        StageRuntime started;
        synchronized (this) {
            closed = true;
            started = runtime;
        }
        if (started != null) {
            started.close(error == null);
        }
    }
}
