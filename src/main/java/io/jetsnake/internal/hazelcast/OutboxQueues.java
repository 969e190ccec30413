package io.jetsnake.internal.hazelcast;

import com.hazelcast.internal.util.concurrent.ConcurrentConveyor;
import com.hazelcast.internal.util.concurrent.QueuedPipe;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.impl.execution.ConveyorCollector;
import com.hazelcast.jet.impl.execution.OutboundCollector;
import com.hazelcast.jet.impl.execution.OutboxImpl;
import com.hazelcast.logging.Logger;
import io.jetsnake.internal.process.Logs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;

/** The queues behind a processor. They are probed once, and a stage goes on without them if they cannot be seen. */
public final class OutboxQueues {
    private static final AtomicBoolean HAS_WARNED_OF_QUEUES = new AtomicBoolean();

    private OutboxQueues() {}

    /** An outbox that passes its items on to another as they are. */
    public interface Forwarding extends Outbox {
        Outbox target();
    }

    /** Tells how many items wait in the queues that the outbox fills, or zero if those cannot be seen. */
    public static IntSupplier queuedItems(Outbox outbox) {
        List<QueuedPipe<?>> queues =
                queuesOfEachEdge(outbox).stream().flatMap(List::stream).toList();
        return () -> queues.stream().mapToInt(QueuedPipe::size).sum();
    }

    /** Tells how many more items the fullest edge can take. If the queues cannot be seen, there always seems to be room. */
    public static IntSupplier freePlaces(Outbox outbox) {
        List<List<QueuedPipe<?>>> edges = queuesOfEachEdge(outbox);
        return () -> {
            int fewest = Integer.MAX_VALUE;
            for (List<QueuedPipe<?>> queues : edges) {
                int free = 0;
                for (QueuedPipe<?> queue : queues) {
                    free += queue.remainingCapacity();
                }
                fewest = Math.min(fewest, free);
            }
            return fewest;
        };
    }

    /** Without the edge to the snapshot. There are none if the outbox is not built as we know it. */
    private static List<List<QueuedPipe<?>>> queuesOfEachEdge(Outbox outbox) {
        if (outbox instanceof Forwarding own) {
            return queuesOfEachEdge(own.target());
        }
        if (!(outbox instanceof OutboxImpl)) {
            return List.of();
        }
        try {
            return Arrays.stream((OutboundCollector[]) Reflection.get(outbox, OutboxImpl.class, "outstreams"))
                    .limit(outbox.bucketCount())
                    .map(OutboxQueues::queuesOf)
                    .toList();
        } catch (RuntimeException | LinkageError e) {
            if (!HAS_WARNED_OF_QUEUES.getAndSet(true)) {
                Logger.getLogger(Logs.STAGE_CATEGORY)
                        .warning("Jet's queues cannot be watched in this release of Hazelcast, so Python stages may be "
                                + "slower, and large items may take more of the heap: " + e);
            }
            return List.of();
        }
    }

    private static List<QueuedPipe<?>> queuesOf(OutboundCollector collector) {
        if (collector instanceof ConveyorCollector) {
            ConcurrentConveyor<?> conveyor =
                    (ConcurrentConveyor<?>) Reflection.get(collector, ConveyorCollector.class, "conveyor");
            return List.of(conveyor.queue((Integer) Reflection.get(collector, ConveyorCollector.class, "queueIndex")));
        }
        List<QueuedPipe<?>> queues = new ArrayList<>();
        for (OutboundCollector part :
                (OutboundCollector[]) Reflection.get(collector, OutboundCollector.Composite.class, "collectors")) {
            queues.addAll(queuesOf(part));
        }
        return queues;
    }
}
