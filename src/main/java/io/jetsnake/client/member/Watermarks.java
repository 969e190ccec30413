package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.partition.PartitionService;
import io.jetsnake.internal.jet.JobNotes;
import io.jetsnake.internal.jet.Timestamps;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a stream the timestamps that Python has worked out, and a watermark that waits for the slowest of the source's
 * partitions. Jet can do that only within a source.
 *
 * <p>An item is a list of its partition's name, its time and a parcel. One without a parcel is a tick: at that time on its own
 * clock, the source had read all of that partition. So a partition with a backlog never counts as quiet.
 *
 * <p>If the stage before has gone on to gather items for their keys, what it gives is out of order. Such a list has a fourth
 * part, and moves no watermark. One with a null for its parcel follows, and only does that.
 */
public final class Watermarks extends AbstractProcessor {
    private static final long NONE = Long.MIN_VALUE;

    /** Jet lets the message that we are idle overtake items in a later stage. That stage guards against it after half of this. */
    private static final long IDLE_DELAY_NANOS = 1_000_000_000;

    private final Factory settings;
    private final Map<String, Partition> partitions = new HashMap<>();
    private @Nullable Traverser<Map.Entry<String, Long>> unsaved;
    private @Nullable Object refused;
    private long emitted = NONE;
    private long lastItemNanos = System.nanoTime();
    private boolean isIdle;

    /**
     * How the watermark moves. The times are in milliseconds.
     *
     * @param source "journal", "python", or the key of a Kafka source's notes.
     */
    public record Factory(String source, long lag, long idleTimeout) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new Watermarks(this);
        }
    }

    private Watermarks(Factory settings) {
        this.settings = settings;
    }

    /** Each partition has one processor, which so knows the ones to wait for. */
    public static StreamStage<Object> after(StreamStage<Object> stage, Factory settings, int parallelism) {
        return Timestamps.asStream(
                stage.groupingKey(new KeyOfPair())
                        .customTransform("timestamps", settings)
                        .setLocalParallelism(parallelism),
                true);
    }

    /** Its start reads from the cluster. */
    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    protected void init(Context context) {
        PartitionService service = context.hazelcastInstance().getPartitionService();
        Set<Integer> own = Arrays.stream(context.processorPartitions()).boxed().collect(Collectors.toSet());
        Stream<String> names = switch (settings.source) {
            case "journal" -> IntStream.range(0, service.getPartitions().size()).mapToObj(Integer::toString);
            case "python" -> Stream.of("");
            default -> JobNotes.computeIfAbsent(context, settings.source, TreeMap<String, Long>::new).keySet().stream();
        };
        names.filter(name -> own.contains(service.getPartition(name).getPartitionId()))
                .forEach(this::partition);
    }

    @Override
    protected boolean tryProcess(int ordinal, Object item) {
        List<?> parts = (List<?>) item;
        Partition partition = partition((String) parts.get(0));
        long time = (Long) parts.get(1);
        if (parts.size() == 2) {
            partition.tick(time);
            return true;
        }
        if (parts.get(2) != null && !tryEmit(Timestamps.wrapped(parts.get(2), time))) {
            return false;
        }
        partition.latest = parts.size() == 3 ? Math.max(partition.latest, time) : partition.latest;
        partition.quietSince = NONE;
        partition.isQuiet = false;
        isIdle = false;
        lastItemNanos = System.nanoTime();
        return true;
    }

    @Override
    public boolean tryProcess() {
        Object message = refused == null ? nextMessage() : refused;
        refused = message == null || tryEmit(message) ? null : message;
        return refused == null;
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return true;
    }

    @Override
    public boolean saveToSnapshot() {
        if (unsaved == null) {
            unsaved = Traversers.traverseStream(partitions.entrySet().stream()
                            .map(each -> Map.entry(each.getKey(), each.getValue().latest)))
                    .onFirstNull(() -> unsaved = null);
        }
        return emitFromTraverserToSnapshot(unsaved);
    }

    @Override
    protected void restoreFromSnapshot(Object name, Object latest) {
        partition((String) name).latest = (Long) latest;
    }

    private @Nullable Object nextMessage() {
        long now = System.nanoTime();
        long slowest = Long.MAX_VALUE;
        long fastest = NONE;
        for (Partition partition : partitions.values()) {
            slowest = partition.isQuiet ? slowest : Math.min(slowest, partition.latest);
            fastest = Math.max(fastest, partition.latest);
        }
        long reached = Math.min(slowest, fastest);
        if (reached != NONE && reached - settings.lag > emitted) {
            emitted = reached - settings.lag;
            return new Watermark(emitted);
        }
        if (slowest == Long.MAX_VALUE && !isIdle && (fastest == NONE || now - lastItemNanos > IDLE_DELAY_NANOS)) {
            isIdle = true;
            return Timestamps.idleMessage();
        }
        return null;
    }

    private Partition partition(String name) {
        return partitions.computeIfAbsent(name, unused -> new Partition());
    }

    private final class Partition {
        long latest = NONE;
        long quietSince = NONE;
        boolean isQuiet;

        void tick(long clock) {
            quietSince = quietSince == NONE ? clock : quietSince;
            isQuiet = clock - quietSince >= settings.idleTimeout;
        }
    }
}
