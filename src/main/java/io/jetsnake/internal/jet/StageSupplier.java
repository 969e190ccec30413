package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.spec.StageSettings;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Ties a {@link StageExecution} to Jet's calls. */
final class StageSupplier implements ProcessorSupplier {
    private static final long serialVersionUID = 1L;

    private final Map<String, Object> settings;
    private final ResultFactory results;
    private transient @Nullable StageExecution execution;
    private transient @Nullable HazelcastInstance member;
    private transient boolean closed;

    StageSupplier(Map<String, Object> settings, ResultFactory results) {
        this.settings = settings;
        this.results = results;
    }

    @Override
    public boolean initIsCooperative() {
        return false;
    }

    /** Jet starts no processor on any member before this has returned on all. So no source reads what would be lost. */
    @Override
    public void init(Context context) {
        StageExecution started;
        synchronized (this) {
            if (closed) {
                throw new CancellationException();
            }
            member = context.hazelcastInstance();
            started = new StageExecution(StageSettings.fromStored(settings), results, context);
            execution = started;
        }
        OffloadPool.block(context.hazelcastInstance(), started::awaitWorkers);
    }

    @Override
    public synchronized Collection<? extends Processor> get(int count) {
        return requireNonNull(execution, "the execution has ended").processors();
    }

    /** Jet may call this without {@code init}, or during it. */
    @Override
    public void close(@Nullable Throwable error) {
        StageExecution started;
        synchronized (this) {
            closed = true;
            started = execution;
        }
        if (started != null) {
            OffloadPool.block(requireNonNull(member), () -> started.close(error == null));
        }
    }
}
