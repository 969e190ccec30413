package io.jetsnake.client.member;

import com.hazelcast.core.HazelcastInstance;

/** An end of the transport within the job.*/
abstract class QueueProcessor extends BlockingProcessor {
    private static final long CHECK_NANOS = 1_000_000_000;

    final Queues queues;
    private long checked = System.nanoTime();

    QueueProcessor(Queues queues) {
        this.queues = queues;
    }

    final HazelcastInstance member() {
        return context().hazelcastInstance();
    }

    final void checkLease() {
        if (System.nanoTime() - checked > CHECK_NANOS) {
            queues.checkLease(member());
            checked = System.nanoTime();
        }
    }
}
