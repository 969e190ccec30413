package io.jetsnake.kafka;

import io.jetsnake.internal.kafka.Start;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/** Where a source begins to read. A job that goes on from a checkpoint has its own positions, and does without. */
public final class KafkaStart {
    final Start start;

    private KafkaStart(Start start) {
        this.start = start;
    }

    /** At each partition's first record whose timestamp is that time or later. If it has none, at its end. */
    public static KafkaStart at(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("Kafka has no records before 1970, and the start is at " + time);
        }
        return new KafkaStart(new Start(Start.Kind.TIME, time.toEpochMilli(), Map.of()));
    }

    /** At these offsets, of which every partition needs one. */
    public static KafkaStart at(Map<TopicPartition, Long> offsets) {
        Map<String, Map<Integer, Long>> byTopic = new TreeMap<>();
        offsets.forEach((partition, offset) -> {
            if (offset < 0) {
                throw new IllegalArgumentException("the offset of " + partition + " cannot be " + offset);
            }
            byTopic.computeIfAbsent(partition.topic(), unused -> new TreeMap<>())
                    .put(partition.partition(), offset);
        });
        return new KafkaStart(new Start(Start.Kind.OFFSETS, 0, byTopic));
    }

    /** Where the group of the property {@code group.id} has got to. A partition that it has no offset for is read whole. */
    public static KafkaStart atGroupOffsets() {
        return new KafkaStart(Start.of(Start.Kind.GROUP));
    }
}
