package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.core.processor.Processors;
import io.jetsnake.internal.checkpoint.Remedies;
import io.jetsnake.internal.hazelcast.OffloadPool;
import java.io.Serial;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Owns a member's {@link MemberCheckpoints} for one execution. */
final class CheckpointSupplier implements ProcessorSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Remedies advice;

    private transient @Nullable MemberCheckpoints checkpoints;
    private transient @Nullable HazelcastInstance member;
    private transient boolean isClosed;

    CheckpointSupplier(Remedies advice) {
        this.advice = advice;
    }

    /** It reads the checkpoint while the Python stages set up. Jet starts no processor before both are done. */
    @Override
    public void init(Context context) {
        CheckpointPlan plan = CheckpointPlan.of(context);
        if (plan == null) {
            return;
        }
        MemberCheckpoints made;
        synchronized (this) {
            if (isClosed) {
                throw new CancellationException();
            }
            made = new MemberCheckpoints(context, plan, advice);
            checkpoints = made;
            member = context.hazelcastInstance();
        }
        OffloadPool.block(context.hazelcastInstance(), made::open);
    }

    @Override
    public synchronized Collection<? extends Processor> get(int count) {
        return List.of(checkpoints == null ? Processors.noopP().get() : new CheckpointProcessor(checkpoints));
    }

    /** Jet may call this without {@code init}, or during it. */
    @Override
    public synchronized void close(@Nullable Throwable error) {
        isClosed = true;
        if (checkpoints != null && member != null) {
            OffloadPool.block(member, checkpoints::close);
        }
    }
}
