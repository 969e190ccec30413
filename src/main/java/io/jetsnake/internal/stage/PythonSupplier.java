package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import java.util.Collection;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Ties a {@link StageRuntime} to one execution on one member. */
final class PythonSupplier implements ProcessorSupplier {
    private static final long serialVersionUID = 1L;

    private final StageSpec spec;
    private transient @Nullable StageRuntime runtime;
    private transient @Nullable HazelcastInstance member;
    private transient boolean closed;

    PythonSupplier(StageSpec spec) {
        this.spec = spec;
    }

    @Override
    public boolean initIsCooperative() {
        return false;
    }

    /** Jet starts no processor on any member before this has returned on all. So no source reads what would be lost. */
    @Override
    public void init(Context context) {
        StageRuntime started;
        synchronized (this) {
            if (closed) {
                throw new CancellationException();
            }
            member = context.hazelcastInstance();
            started = new StageRuntime(spec, context);
            runtime = started;
        }
        JetInternals.block(context.hazelcastInstance(), started::awaitWorkers);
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
            JetInternals.block(requireNonNull(member), () -> started.close(error == null));
        }
    }
}
