package io.jetsnake.internal.jet;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.util.concurrent.ConcurrentConveyor;
import com.hazelcast.internal.util.concurrent.OneToOneConcurrentArrayQueue;
import com.hazelcast.jet.impl.execution.ConveyorCollector;
import com.hazelcast.jet.impl.execution.OutboundCollector;
import com.hazelcast.jet.impl.execution.OutboxImpl;
import com.hazelcast.jet.impl.util.ProgressState;
import com.hazelcast.jet.impl.util.ProgressTracker;
import io.jetsnake.internal.hazelcast.OutboxQueues;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CarefulOutboxTest {
    private final OneToOneConcurrentArrayQueue<Object> queue = new OneToOneConcurrentArrayQueue<>(4);

    @Test
    @SuppressWarnings("unchecked")
    void aFullQueueGetsNoOffer() {
        OutboxImpl jets = outboxOf(new ConveyorCollector(ConcurrentConveyor.concurrentConveyor(null, queue), 0, null));
        CarefulOutbox outbox = new CarefulOutbox(jets);

        assertThat(IntStream.range(0, 5).mapToObj(outbox::offer)).containsExactly(true, true, true, true, false);
        assertThat(outbox.hasRefused()).isFalse();
        assertThat(OutboxQueues.queuedItems(jets).getAsInt()).isEqualTo(4);
    }

    @Test
    void queuesThatCannotBeSeenStillTakeEveryItem() {
        OutboxImpl jets = outboxOf(item -> queue.offer(item) ? ProgressState.DONE : ProgressState.NO_PROGRESS);
        CarefulOutbox outbox = new CarefulOutbox(jets);

        assertThat(IntStream.range(0, 5).mapToObj(outbox::offer)).containsExactly(true, true, true, true, false);
        assertThat(outbox.hasRefused()).isTrue();
        queue.remove();
        jets.reset();
        assertThat(outbox.offer(4)).isTrue();
        assertThat(IntStream.range(0, 4).mapToObj(index -> queue.poll())).containsExactly(1, 2, 3, 4);

        QueuedBytes queued = new QueuedBytes(jets);
        queued.add(1, Integer.MAX_VALUE);
        assertThat(queued.isFull()).isFalse();
    }

    private static OutboxImpl outboxOf(OutboundCollector collector) {
        OutboxImpl outbox = new OutboxImpl(
                new OutboundCollector[] {collector},
                false,
                new ProgressTracker(),
                new DefaultSerializationServiceBuilder().build(),
                1024,
                new AtomicLongArray(1));
        outbox.reset();
        return outbox;
    }
}
