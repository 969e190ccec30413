package io.jetsnake.client.kafka;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Starts each partition where the job began, unless a snapshot says otherwise. Jet saves no offset for a partition that has
 * had no record yet, so after a restart it would start at the end of that moment, and lose what came between.
 */
final class StartingConsumer extends KafkaConsumer<byte[], byte[]> {
    private final Map<String, Long> starts;
    private final Set<TopicPartition> placed = new HashSet<>();
    private boolean pausesOnce;

    /** A partition that has no start here is read from its oldest record. */
    StartingConsumer(Properties settings, Map<String, Long> starts) {
        super(settings);
        this.starts = starts;
    }

    /** Python's messages add a record's offset to it. */
    static String nameOf(TopicPartition partition) {
        return "topic " + partition.topic() + ", partition " + partition.partition() + ", offset";
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        placed.add(partition);
        super.seek(partition, offset);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        for (TopicPartition partition : assignment()) {
            if (placed.add(partition)) {
                Long start = starts.get(nameOf(partition));
                if (start == null) {
                    seekToBeginning(List.of(partition));
                } else {
                    super.seek(partition, start);
                }
            }
        }
        if (pausesOnce) {
            pausesOnce = false;
            return ConsumerRecords.empty();
        }
        return super.poll(timeout);
    }

    /** Has the next poll return nothing. Jet polls only when it has emitted all earlier records. */
    void pauseOnce() {
        pausesOnce = true;
    }

    boolean awaitsPause() {
        return pausesOnce;
    }

    /** The names of the partitions that have been read to their ends. */
    List<String> caughtUp() {
        return assignment().stream()
                .filter(partition -> currentLag(partition).orElse(1) <= 0)
                .map(StartingConsumer::nameOf)
                .toList();
    }
}
