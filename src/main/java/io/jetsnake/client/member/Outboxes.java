package io.jetsnake.client.member;

import com.hazelcast.jet.core.Outbox;
import io.jetsnake.internal.jet.QueuedBytes;
import java.util.function.IntSupplier;

/** What a processor can learn of the queues behind it. */
public final class Outboxes {
    private Outboxes() {}

    /** Tells how many of its items the next stage has yet to take. */
    public static IntSupplier queuedItems(Outbox outbox) {
        return new QueuedBytes(outbox)::items;
    }
}
