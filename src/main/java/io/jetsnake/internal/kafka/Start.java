package io.jetsnake.internal.kafka;

import com.hazelcast.jet.JetException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Where a source without a checkpoint begins to read.
 *
 * @param millis for {@link Kind#TIME}
 * @param offsets for {@link Kind#OFFSETS}, by topic and partition
 */
public record Start(Kind kind, long millis, Map<String, Map<Integer, Long>> offsets) implements Serializable {
    /** The offset of a partition that is read from its oldest record, until the broker has told which that is. */
    static final long OLDEST = -1;

    public enum Kind {
        OLDEST,
        CURRENT,
        /** At each partition's first record of that time or later. */
        TIME,
        OFFSETS,
        /** At the offsets that the {@code group.id} has committed. */
        GROUP
    }

    public static Start of(Kind kind) {
        return new Start(kind, 0, Map.of());
    }

    /** Throws an {@link IllegalArgumentException} if it does not go with these. */
    public void check(List<String> topics, Map<String, Object> properties) {
        if (kind == Kind.GROUP && !properties.containsKey("group.id")) {
            throw new IllegalArgumentException("a start at a group's offsets needs the property group.id");
        }
        if (kind == Kind.OFFSETS && !offsets.keySet().equals(new HashSet<>(topics))) {
            throw new IllegalArgumentException(
                    "the start has offsets for the topics " + offsets.keySet() + ", and the source reads " + topics);
        }
    }

    /** For all partitions of one topic. It may wait for the brokers a while. */
    Map<TopicPartition, Long> offsetsIn(List<TopicPartition> partitions, Consumer<?, ?> consumer) {
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, KafkaErrors.ATTEMPT);
        Map<TopicPartition, Long> starts = new HashMap<>(ends);
        switch (kind) {
            case OLDEST -> starts.replaceAll((partition, end) -> OLDEST);
            case CURRENT -> {}
            case TIME ->
                consumer.offsetsForTimes(
                                partitions.stream().collect(Collectors.toMap(id -> id, id -> millis)),
                                KafkaErrors.ATTEMPT)
                        .forEach((partition, first) -> {
                            if (first != null) {
                                starts.put(partition, first.offset());
                            }
                        });
            case OFFSETS -> starts.putAll(given(partitions));
            case GROUP -> starts.putAll(committed(partitions, consumer));
        }
        if (kind == Kind.OFFSETS || kind == Kind.GROUP) {
            consumer.beginningOffsets(partitions, KafkaErrors.ATTEMPT)
                    .forEach((partition, oldest) -> checkIsThere(partition, starts, oldest, ends));
        }
        return starts;
    }

    private Map<TopicPartition, Long> given(List<TopicPartition> partitions) {
        String topic = partitions.get(0).topic();
        Map<Integer, Long> own = Objects.requireNonNull(offsets.get(topic));
        Set<Integer> numbers =
                partitions.stream().map(TopicPartition::partition).collect(Collectors.toSet());
        if (!own.keySet().equals(numbers)) {
            throw new JetException("the start has offsets for the partitions " + own.keySet() + " of " + topic
                    + ", which has the partitions " + numbers + ". Give one for each");
        }
        return partitions.stream()
                .collect(Collectors.toMap(id -> id, id -> Objects.requireNonNull(own.get(id.partition()))));
    }

    /** A group that has read some of a topic has read nothing of the partitions that it has no offset for. */
    private static Map<TopicPartition, Long> committed(List<TopicPartition> partitions, Consumer<?, ?> consumer) {
        var found = consumer.committed(new HashSet<>(partitions), KafkaErrors.ATTEMPT);
        if (found.values().stream().allMatch(Objects::isNull)) {
            throw new JetException("the group '" + consumer.groupMetadata().groupId() + "' has no offsets in the topic "
                    + partitions.get(0).topic() + ". Check its name, or choose another start");
        }
        Map<TopicPartition, Long> starts = new HashMap<>();
        for (TopicPartition partition : partitions) {
            var offset = found.get(partition);
            starts.put(partition, offset == null ? OLDEST : offset.offset());
        }
        return starts;
    }

    private static void checkIsThere(
            TopicPartition partition, Map<TopicPartition, Long> starts, long oldest, Map<TopicPartition, Long> ends) {
        long start = Objects.requireNonNull(starts.get(partition));
        long end = Objects.requireNonNull(ends.get(partition));
        if (start != OLDEST && (start < oldest || start > end)) {
            throw new JetException("the start is at the offset " + start + " of " + partition + ", which reaches from "
                    + oldest + " to " + end);
        }
    }
}
