package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;

/** Fails a job whose lease is gone, for as long as the stage before it runs. It drops its items. */
public final class LeaseGuard extends QueueProcessor {
    /** Makes one on each member. */
    public record Factory(Queues queues) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new LeaseGuard(queues);
        }
    }

    private LeaseGuard(Queues queues) {
        super(queues);
    }

    @Override
    public boolean tryProcess() {
        checkLease();
        return true;
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        inbox.clear();
    }
}
