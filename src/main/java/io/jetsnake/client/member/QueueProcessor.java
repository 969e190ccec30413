package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.AbstractProcessor;
import org.jspecify.annotations.Nullable;

/** An end of the transport within the job. Calls to a queue block, so it has a thread of its own. */
abstract class QueueProcessor extends AbstractProcessor {
    private static final long CHECK_NANOS = 1_000_000_000;

    final Queues queues;
    private @Nullable HazelcastInstance member;
    private long checked = System.nanoTime();

    QueueProcessor(Queues queues) {
        this.queues = queues;
    }

    @Override
    public final boolean isCooperative() {
        return false;
    }

    @Override
    protected final void init(Context context) {
        member = context.hazelcastInstance();
        open(member, context.globalProcessorIndex(), context.totalParallelism());
    }

    abstract void open(HazelcastInstance hazelcast, int index, int count);

    final HazelcastInstance member() {
        return requireNonNull(member);
    }

    final void checkLease() {
        if (System.nanoTime() - checked > CHECK_NANOS) {
            queues.checkLease(member());
            checked = System.nanoTime();
        }
    }
}
