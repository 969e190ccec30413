package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.EventTimeMapper;
import com.hazelcast.jet.core.EventTimePolicy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads its share of the topics' partitions. A snapshot has the consumer's own positions, which lie past the markers of
 * transactions, so deleting records that have been read never looks like a loss. No call waits for long, also in an outage.
 */
final class SourceProcessor extends AbstractProcessor {
    private static final BroadcastKey<String> POSITIONS = BroadcastKey.broadcastKey("jetsnake.kafka.positions");
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final long TICK_NANOS = 250_000_000;
    private static final long DISCOVERY_NANOS = 5_000_000_000L;

    /** The offset of a partition that is read from its oldest record, until the broker has told which that is. */
    private static final long OLDEST = -1;

    private final SourceSupplier.Shared shared;
    private final EventTimeMapper<Object> times;
    private final Map<TopicPartition, Partition> partitions = new LinkedHashMap<>();
    private final Deque<Object> unemitted = new ArrayDeque<>();
    private @Nullable KafkaConsumer<Object, Object> consumer;
    private byte @Nullable [] unsaved;
    private List<Position> saved = List.of();
    private int index;
    private int processors;
    private int assigned;
    private long ticked = System.nanoTime();
    private long discovered = System.nanoTime() - DISCOVERY_NANOS;

    private static final class Partition {
        final String name;
        final int timeIndex;
        long next;
        boolean hasAdvanced;

        Partition(String name, int timeIndex, long next) {
            this.name = name;
            this.timeIndex = timeIndex;
            this.next = next;
        }

        void advanceTo(long offset) {
            next = offset;
            hasAdvanced = true;
        }
    }

    @SuppressWarnings("unchecked")
    SourceProcessor(SourceSupplier.Shared shared, EventTimePolicy<?> eventTime) {
        this.shared = shared;
        this.times = new EventTimeMapper<>((EventTimePolicy<Object>) eventTime);
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    protected void init(Context context) {
        index = context.globalProcessorIndex();
        processors = context.totalParallelism();
        for (String topic : shared.options().topics()) {
            for (int number = 0;
                    shared.ends().containsKey(SourceSupplier.nameOf(new TopicPartition(topic, number)));
                    number++) {
                takeIfOurs(new TopicPartition(topic, number));
            }
        }
    }

    @Override
    protected void restoreFromSnapshot(Object key, Object stored) {
        for (Position position : Position.read((byte[]) stored)) {
            Partition partition = takeIfOurs(new TopicPartition(position.topic(), position.partition()));
            if (partition != null) {
                partition.next = position.offset();
                times.restoreWatermark(partition.timeIndex, position.watermark());
            }
        }
    }

    @Override
    public boolean complete() {
        if (emit()) {
            try {
                read();
            } catch (OffsetOutOfRangeException e) {
                skipOrStop(e.offsetOutOfRangePartitions());
            } catch (KafkaException e) {
                throw shared.errors().of(e);
            }
            emit();
        }
        return false;
    }

    @Override
    public boolean saveToSnapshot() {
        if (unsaved == null) {
            if (!emit()) {
                return false;
            }
            saved = partitions.keySet().stream().map(this::positionIn).toList();
            unsaved = Position.write(saved);
        }
        unsaved = tryEmitToSnapshot(POSITIONS, unsaved) ? null : unsaved;
        return unsaved == null;
    }

    /** The group's offsets are only for those who watch the job's lag. */
    @Override
    public boolean snapshotCommitFinish(boolean success) {
        if (success && consumer != null && shared.options().properties().containsKey("group.id")) {
            consumer.commitAsync(
                    saved.stream()
                            .filter(position -> position.offset() != OLDEST)
                            .collect(Collectors.toMap(
                                    position -> new TopicPartition(position.topic(), position.partition()),
                                    position -> new OffsetAndMetadata(position.offset()))),
                    (offsets, error) -> {
                        if (error != null) {
                            shared.clients()
                                    .warnNowAndThen("The group's offsets are not up to date: " + error.getMessage());
                        }
                    });
        }
        return true;
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(PATIENCE.multipliedBy(2)));
        }
    }

    /** For when all that was read before has been emitted. */
    private void read() {
        KafkaConsumer<Object, Object> reader = consumer == null ? shared.newConsumer() : consumer;
        consumer = reader;
        long now = System.nanoTime();
        if (now - discovered >= DISCOVERY_NANOS) {
            discover(reader);
            discovered = System.nanoTime();
        }
        if (assigned < partitions.size()) {
            assign(reader);
        }
        if (shared.options().ticks() && now - ticked > TICK_NANOS) {
            ticked = now;
            partitions.forEach((id, partition) -> {
                if (reader.currentLag(id).orElse(1) <= 0) {
                    unemitted.add(List.of(partition.name, TimeUnit.NANOSECONDS.toMillis(now)));
                }
            });
        }
        ConsumerRecords<Object, Object> records = partitions.isEmpty() ? ConsumerRecords.empty() : reader.poll(POLL);
        for (TopicPartition id : records.partitions()) {
            Partition partition = requireNonNull(partitions.get(id));
            for (ConsumerRecord<Object, Object> record : records.records(id)) {
                partition.advanceTo(record.offset() + 1);
                Object item = shared.options().projection().apply(partition.name, record);
                add(
                        item == null
                                ? times.flatMapIdle()
                                : times.flatMapEvent(item, partition.timeIndex, record.timestamp()));
            }
        }
        // These lie past any markers. An interceptor may have dropped them.
        records.nextOffsets()
                .forEach((id, next) -> requireNonNull(partitions.get(id)).advanceTo(next.offset()));
        if (records.isEmpty()) {
            add(times.flatMapIdle());
        }
    }

    private void discover(KafkaConsumer<?, ?> reader) {
        try {
            for (String topic : shared.options().topics()) {
                reader.partitionsFor(topic, PATIENCE)
                        .forEach(info -> takeIfOurs(new TopicPartition(topic, info.partition())));
            }
        } catch (TimeoutException e) {
            // The client warns of brokers that are out of reach, and the next look finds what this one has missed.
        }
    }

    private void assign(KafkaConsumer<?, ?> reader) {
        reader.assign(partitions.keySet());
        partitions.entrySet().stream().skip(assigned).forEach(added -> {
            if (added.getValue().next == OLDEST) {
                reader.seekToBeginning(List.of(added.getKey()));
            } else {
                reader.seek(added.getKey(), added.getValue().next);
            }
        });
        assigned = partitions.size();
    }

    /** A partition that is newer than the job is read from its oldest record. */
    private @Nullable Partition takeIfOurs(TopicPartition id) {
        int topic = shared.options().topics().indexOf(id.topic());
        if (topic < 0 || (topic + id.partition()) % processors != index) {
            return null;
        }
        return partitions.computeIfAbsent(id, unused -> {
            String name = SourceSupplier.nameOf(id);
            times.addPartitions(1);
            return new Partition(
                    name,
                    times.partitionCount() - 1,
                    shared.options().fromOldest() ? OLDEST : shared.ends().getOrDefault(name, OLDEST));
        });
    }

    private Position positionIn(TopicPartition id) {
        Partition partition = requireNonNull(partitions.get(id));
        if (partition.next == OLDEST && consumer != null && partition.timeIndex < assigned) {
            try {
                partition.next = consumer.position(id, Duration.ZERO);
            } catch (TimeoutException e) {
                // Nothing has been read, so the oldest record is still the right start.
            } catch (KafkaException e) {
                throw shared.errors().of(e);
            }
        }
        return new Position(id.topic(), id.partition(), partition.next, times.getWatermark(partition.timeIndex));
    }

    /** A forced resumption covers what was lost by then, and no later loss. */
    private void skipOrStop(Map<TopicPartition, Long> missing) {
        if (!shared.job().isForced()
                || missing.keySet().stream().anyMatch(id -> requireNonNull(partitions.get(id)).hasAdvanced)) {
            throw new JetException("Kafka no longer has the records at " + missing + ", which the job has yet to read."
                    + (shared.errors().mayRestart() ? " To skip what is gone, use 'jetsnake resume --force'" : ""));
        }
        shared.job().warn("Skipping the records from " + missing + " on that Kafka no longer has");
        requireNonNull(consumer).seekToBeginning(missing.keySet());
        missing.keySet().forEach(id -> requireNonNull(partitions.get(id)).next = OLDEST);
    }

    private void add(Traverser<Object> items) {
        for (Object item; (item = items.next()) != null; ) {
            unemitted.add(item);
        }
    }

    private boolean emit() {
        while (!unemitted.isEmpty() && tryEmit(unemitted.element())) {
            unemitted.remove();
        }
        return unemitted.isEmpty();
    }
}
