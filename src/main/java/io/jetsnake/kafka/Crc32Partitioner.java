package io.jetsnake.kafka;

import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;
import org.jspecify.annotations.Nullable;

/**
 * Puts a key into the partition that clients on librdkafka, such as confluent-kafka, choose by default. Name it as a sink's
 * {@code partitioner.class} if those write to the same topic, since Kafka's Java client chooses another.
 */
public final class Crc32Partitioner implements Partitioner {
    /** For Kafka's producer. */
    public Crc32Partitioner() {}

    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster) {
        int partitions = cluster.partitionCountForTopic(topic);
        if (keyBytes == null) {
            return ThreadLocalRandom.current().nextInt(partitions);
        }
        CRC32 checksum = new CRC32();
        checksum.update(keyBytes);
        return (int) (checksum.getValue() % partitions);
    }

    @Override
    public void configure(Map<String, ?> properties) {}

    @Override
    public void close() {}
}
