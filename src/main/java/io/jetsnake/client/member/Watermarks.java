package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.partition.PartitionService;
import io.jetsnake.internal.hazelcast.JetEvents;
import io.jetsnake.internal.hazelcast.Pipelines;
import io.jetsnake.internal.jet.JobMetadata;
import io.jetsnake.internal.jet.SharedMaximum;
import io.jetsnake.internal.wire.Envelope;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a stream the timestamps that Python has worked out, and a watermark that waits for the slowest of the source's
 * partitions. Jet can do that only within a source.
 *
 * <p>Each {@link Envelope} names its partition, and its kind says what it does to that partition's watermark.
 *
 * <p>A quiet partition is never left out, as Jet's idle ones are. It follows the watermark that the fastest partition had reached
 * before its last heartbeat. So whatever stops its heartbeats, such as an outage or an open transaction, also stops the watermark.
 */
public final class Watermarks extends BlockingProcessor {
    private static final long NONE = Long.MIN_VALUE;
    /** Heartbeats are under way for a while, and a producer's burst reaches its partitions one after another. */
    private static final long FOLLOWING_MILLIS = 400;

    private final Factory settings;
    private final Map<String, Partition> partitions = new HashMap<>();
    private @Nullable SharedMaximum fastest;
    private @Nullable Traverser<Map.Entry<String, Long>> unsaved;
    private @Nullable Object refused;
    private long emitted = NONE;
    private boolean isIdle;

    /**
     * How the watermark moves. The times are in milliseconds.
     *
     * @param source "journal", "python", or the key of a Kafka source's metadata.
     * @param group the same for all sources whose items meet in a keyed step. Null in a job that has only one.
     */
    public record Factory(
            String source,
            long lag,
            long idleTimeout,
            @Nullable String group) implements SupplierEx<Processor> {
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
        return Pipelines.asStream(
                stage.groupingKey(new RoutingKey())
                        .customTransform("timestamps", settings)
                        .setLocalParallelism(parallelism),
                true);
    }

    @Override
    protected void open(Context context) {
        fastest = new SharedMaximum(context, "watermark." + Objects.toString(settings.group, ""));
        PartitionService service = context.hazelcastInstance().getPartitionService();
        Set<Integer> own = Arrays.stream(context.processorPartitions()).boxed().collect(Collectors.toSet());
        Stream<String> names = switch (settings.source) {
            case "journal" -> IntStream.range(0, service.getPartitions().size()).mapToObj(Integer::toString);
            case "python" -> Stream.of("");
            default ->
                JobMetadata.computeIfAbsent(context, settings.source, TreeMap<String, Long>::new).keySet().stream();
        };
        names.filter(name -> own.contains(service.getPartition(name).getPartitionId()))
                .forEach(this::partition);
    }

    @Override
    protected boolean tryProcess(int ordinal, Object item) {
        byte[] envelope = (byte[]) item;
        Envelope.Kind kind = Envelope.kindOf(envelope);
        Partition partition = partition(Envelope.partitionOf(envelope));
        long time = Envelope.timeOf(envelope);
        if (kind == Envelope.Kind.HEARTBEAT) {
            if (time != Envelope.NO_TIME) {
                partition.heartbeat(time);
            }
            return true;
        }
        if (kind != Envelope.Kind.WATERMARK_REPORT && !tryEmit(JetEvents.withTimestamp(envelope, time))) {
            return false;
        }
        partition.latest = kind == Envelope.Kind.UNORDERED ? partition.latest : Math.max(partition.latest, time);
        partition.quietSince = NONE;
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

    /** Only a processor without partitions is idle. Any watermark ends that, even the lowest. */
    private @Nullable Object nextMessage() {
        if (partitions.isEmpty()) {
            boolean isNews = !isIdle;
            isIdle = true;
            return isNews ? JetEvents.idleMessage() : null;
        }
        long reached = Long.MAX_VALUE;
        for (Partition partition : partitions.values()) {
            long own = partition.latest == NONE ? NONE : partition.latest - settings.lag;
            reached = Math.min(reached, Math.max(own, partition.followed));
            requireNonNull(fastest).raise(own);
        }
        requireNonNull(fastest).exchange();
        reached = isIdle ? Math.max(reached, NONE + 1) : reached;
        isIdle = false;
        if (reached <= emitted) {
            return null;
        }
        emitted = reached;
        return new Watermark(emitted);
    }

    private Partition partition(String name) {
        return partitions.computeIfAbsent(name, unused -> new Partition());
    }

    private final class Partition {
        long latest = NONE;
        long quietSince = NONE;
        long followed = NONE;
        /** The fastest partition's watermark at an earlier heartbeat, and the time of that on the source's clock and on ours. */
        long seen = NONE;

        long seenClock;
        long seenNanos;

        void heartbeat(long clock) {
            long now = System.nanoTime();
            boolean isFirst = quietSince == NONE;
            quietSince = isFirst ? clock : quietSince;
            // Both clocks count, since heartbeats that were held up arrive all at once.
            boolean isDue =
                    Math.min(clock - seenClock, TimeUnit.NANOSECONDS.toMillis(now - seenNanos)) >= FOLLOWING_MILLIS;
            if (!isFirst && isDue && clock - quietSince >= settings.idleTimeout) {
                followed = Math.max(followed, seen);
            }
            if (isFirst || isDue) {
                seen = requireNonNull(fastest).get();
                seenClock = clock;
                seenNanos = now;
            }
        }
    }
}
