package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.EventTimePolicy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    /** With event time, what the brokers have said holds this long. It is also the head start of a new partition. */
    private static final long TRUST_NANOS = 1_000_000_000;

    private final SourceSupplier.Shared shared;
    private final EventTimes times;
    private final @Nullable BiFunctionEx<String, @Nullable Long, Object> heartbeats;
    private final Set<TopicPartition> known = new HashSet<>();
    private final Map<TopicPartition, Partition> partitions = new LinkedHashMap<>();
    private final Deque<Object> unemitted = new ArrayDeque<>();
    private @Nullable KafkaConsumer<Object, Object> consumer;
    private byte @Nullable [] unsaved;
    private List<Position> saved = List.of();
    private int index;
    private int processors;
    private int assigned;
    private TopicWatch.@Nullable Listing listing;
    private TopicWatch.@Nullable Ends ends;
    private long endsNanos = System.nanoTime();
    private long pausedUntil = System.nanoTime();

    private static final class Partition {
        final String name;
        final EventTimes.Clock clock;
        long next;
        boolean hasAdvanced;

        Partition(String name, EventTimes.Clock clock, long next) {
            this.name = name;
            this.clock = clock;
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
        this.heartbeats = shared.options().heartbeats();
        this.times = new EventTimes((EventTimePolicy<Object>) eventTime, unemitted::add);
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
                    shared.starts().containsKey(SourceSupplier.nameOf(new TopicPartition(topic, number)));
                    number++) {
                known.add(new TopicPartition(topic, number));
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
                times.restore(partition.clock, position.watermark());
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
                            .filter(position -> position.offset() != Start.OLDEST)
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
        shared.watch().refresh();
        discover();
        if (assigned < partitions.size()) {
            assign(reader);
        }
        if (shared.hasEventTime()) {
            findQuietPartitions(reader);
        }
        boolean reads = !partitions.isEmpty() && (!shared.hasEventTime() || knowsAllPartitions());
        ConsumerRecords<Object, Object> records = reads ? reader.poll(POLL) : ConsumerRecords.empty();
        for (TopicPartition id : records.partitions()) {
            Partition partition = requireNonNull(partitions.get(id));
            for (ConsumerRecord<Object, Object> record : records.records(id)) {
                partition.advanceTo(record.offset() + 1);
                Object item = shared.options().projection().apply(partition.name, record);
                if (item != null) {
                    times.add(partition.clock, item, record.timestamp());
                }
            }
        }
        // These lie past any markers. An interceptor may have dropped them.
        records.nextOffsets()
                .forEach((id, next) -> requireNonNull(partitions.get(id)).advanceTo(next.offset()));
        if (records.isEmpty()) {
            times.advance();
        }
    }

    /** Each processor announces a new partition, and gives that a head start over its own records. */
    @SuppressWarnings("ReferenceEquality")
    private void discover() {
        TopicWatch.Listing latest = shared.watch().listing();
        if (latest == null || latest == listing) {
            return;
        }
        listing = latest;
        for (TopicPartition id : latest.partitions()) {
            if (known.add(id)) {
                takeIfOurs(id);
                pausedUntil = System.nanoTime() + TRUST_NANOS;
                if (heartbeats != null) {
                    unemitted.add(heartbeats.apply(SourceSupplier.nameOf(id), null));
                }
            }
        }
    }

    /** Otherwise our records could move the watermark past those of a partition that nobody reads yet. */
    private boolean knowsAllPartitions() {
        long now = System.nanoTime();
        return listing != null && now - listing.nanos() < TRUST_NANOS && now - pausedUntil >= 0;
    }

    @SuppressWarnings("ReferenceEquality")
    private void findQuietPartitions(KafkaConsumer<?, ?> reader) {
        TopicWatch.Ends latest = shared.watch().ends();
        if (latest != null && latest != ends) {
            ends = latest;
            endsNanos = System.nanoTime();
            partitions.forEach((id, partition) -> {
                if (nextOffset(id, reader) < latest.offsets().getOrDefault(id, Long.MAX_VALUE)) {
                    times.doubt(partition.clock);
                } else if (heartbeats != null) {
                    unemitted.add(heartbeats.apply(partition.name, TimeUnit.NANOSECONDS.toMillis(latest.askedNanos())));
                } else {
                    times.confirmQuiet(partition.clock, latest.askedNanos());
                }
            });
        } else if (System.nanoTime() - endsNanos > TRUST_NANOS) {
            partitions.values().forEach(partition -> times.doubt(partition.clock));
        }
    }

    private void assign(KafkaConsumer<?, ?> reader) {
        reader.assign(partitions.keySet());
        partitions.entrySet().stream().skip(assigned).forEach(added -> {
            if (added.getValue().next == Start.OLDEST) {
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
            return new Partition(name, times.newClock(), shared.starts().getOrDefault(name, Start.OLDEST));
        });
    }

    private Position positionIn(TopicPartition id) {
        Partition partition = requireNonNull(partitions.get(id));
        return new Position(id.topic(), id.partition(), nextOffset(id, consumer), times.watermarkOf(partition.clock));
    }

    private long nextOffset(TopicPartition id, @Nullable KafkaConsumer<?, ?> reader) {
        Partition partition = requireNonNull(partitions.get(id));
        if (partition.next == Start.OLDEST
                && reader != null
                && reader.assignment().contains(id)) {
            try {
                partition.next = reader.position(id, Duration.ZERO);
            } catch (TimeoutException e) {
                // Nothing has been read, so the oldest record is still the right start.
            } catch (KafkaException e) {
                throw shared.errors().of(e);
            }
        }
        return partition.next;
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
        missing.keySet().forEach(id -> requireNonNull(partitions.get(id)).next = Start.OLDEST);
    }

    private boolean emit() {
        while (!unemitted.isEmpty() && tryEmit(unemitted.element())) {
            unemitted.remove();
        }
        return unemitted.isEmpty();
    }
}
