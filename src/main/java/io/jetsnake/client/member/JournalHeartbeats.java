package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.partition.PartitionService;
import io.jetsnake.internal.wire.Envelope;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows a journal's source. It makes lists of each entry and its partition, and sends heartbeats for {@link Watermarks} between
 * them. Their clock runs only while the source has nothing for us, so a backlog never looks like a quiet partition.
 */
public final class JournalHeartbeats extends AbstractProcessor {
    private static final long INTERVAL_NANOS = 500_000_000;

    private final FunctionEx<Map.Entry<Object, Object>, Object> forPython = MapEntries.forPython();
    private @Nullable PartitionService service;
    private Set<String> partitions = Set.of();
    private Traverser<?> heartbeats = Traversers.empty();
    private boolean isWaiting;
    private long lastCall;
    private long waited;
    private long lastBeat;

    private JournalHeartbeats() {}

    /** With the source's parallelism, each processor has the partitions of the one before it. */
    public static GeneralStage<Object> after(GeneralStage<Object> entries, int parallelism) {
        return entries.customTransform("partitions", new Factory()).setLocalParallelism(parallelism);
    }

    @Override
    protected void init(Context context) {
        service = context.hazelcastInstance().getPartitionService();
        partitions = Arrays.stream(context.processorPartitions())
                .mapToObj(Integer::toString)
                .collect(Collectors.toSet());
    }

    @Override
    @SuppressWarnings("unchecked")
    protected boolean tryProcess(int ordinal, Object item) {
        isWaiting = false;
        Map.Entry<Object, Object> entry = (Map.Entry<Object, Object>) item;
        Object plain = forPython.apply(entry);
        if (!(plain instanceof List<?> parts)) {
            return tryEmit(plain);
        }
        String partition = Integer.toString(
                Objects.requireNonNull(service).getPartition(entry.getKey()).getPartitionId());
        if (!partitions.contains(partition)) {
            throw new JetException(
                    "the journal's partitions are not where they were expected, so its watermark could be "
                            + "wrong. Does the map have a partitioning strategy of its own?");
        }
        return tryEmit(List.of(parts.get(0), parts.get(1), parts.get(2), partition));
    }

    @Override
    public boolean tryProcess() {
        long now = System.nanoTime();
        waited += isWaiting ? now - lastCall : 0;
        lastCall = now;
        if (isWaiting && waited - lastBeat > INTERVAL_NANOS) {
            lastBeat = waited;
            long clock = TimeUnit.NANOSECONDS.toMillis(waited);
            heartbeats = Traversers.traverseIterable(partitions).map(name -> Envelope.heartbeat(name, clock));
        }
        isWaiting = emitFromTraverser(heartbeats);
        return isWaiting;
    }

    record Factory() implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new JournalHeartbeats();
        }
    }
}
