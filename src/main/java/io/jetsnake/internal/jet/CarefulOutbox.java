package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.Outbox;
import io.jetsnake.internal.hazelcast.OutboxQueues;
import java.util.function.IntSupplier;

/**
 * Makes no offer while the queues behind a processor are full, so that the processor can go on taking input.
 *
 * <p>An item that Jet's outbox has refused must be the next on offer, and Jet may offer its own messages whenever it reads
 * input. So a refusal stops the input. A source then parks for ever longer, and Python runs dry.
 */
final class CarefulOutbox {
    private final Outbox outbox;
    private final IntSupplier freePlaces;
    private int room;
    private boolean refused;

    CarefulOutbox(Outbox outbox) {
        this.outbox = outbox;
        this.freePlaces = OutboxQueues.freePlaces(outbox);
    }

    boolean offer(Object item) {
        room = room > 0 ? room : freePlaces.getAsInt();
        if (room == 0 && !refused) {
            return false;
        }
        room--;
        refused = !outbox.offer(item);
        return !refused;
    }

    boolean offerToSnapshot(Object key, Object value) {
        return outbox.offerToSnapshot(key, value);
    }

    /** Whether Jet waits for the last item to be offered again. That can happen if only some queues are full. */
    boolean hasRefused() {
        return refused;
    }
}
