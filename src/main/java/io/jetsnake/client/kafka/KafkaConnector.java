package io.jetsnake.client.kafka;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.kafka.impl.WriteKafkaP;
import io.jetsnake.client.member.Kafka;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sets Jet's connector up to carry bytes, which Python decodes. */
public final class KafkaConnector implements Kafka.Connector {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    /** By default it would skip records that the broker has removed, and read those of aborted transactions. */
    private static final Map<String, String> CONSUMER = Map.of(
            "auto.offset.reset", "none", "isolation.level", "read_committed", "allow.auto.create.topics", "false");

    /** A transaction that a snapshot holds must outlast a restart. This is the most that a broker allows by default. */
    private static final Map<String, String> PRODUCER = Map.of("transaction.timeout.ms", "900000");

    @Override
    public Map<String, Long> survey(Kafka.Topics topics, boolean writes) {
        try {
            return writes ? checkWriting(topics) : endsOf(topics);
        } catch (KafkaException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new JetException("cannot " + (writes ? "write to " : "read ") + String.join(", ", topics.names())
                    + " on the Kafka brokers " + topics.properties().get("bootstrap.servers") + ": "
                    + cause.getMessage()
                    + (cause instanceof TimeoutException
                            ? ". Do the members reach the brokers, with the right security properties"
                                    + (writes ? ", and does the topic exist?" : "?")
                            : ""));
        }
    }

    @Override
    public Processor reader(Kafka.Topics topics, Map<String, Long> ends) {
        return new KafkaReader(
                topics, () -> new StartingConsumer(consumerSettings(topics), topics.fromOldest() ? Map.of() : ends));
    }

    @Override
    public Processor writer(Kafka.Topics topics, Map<String, Long> batching) {
        Properties settings = producerSettings(topics);
        batching.forEach((name, value) -> settings.putIfAbsent(name, value.toString()));
        String topic = topics.names().get(0);
        return WriteKafkaP.<List<?>, byte[], byte[]>supplier(settings, parts -> recordOf(topic, parts), true)
                .get();
    }

    private static Map<String, Long> endsOf(Kafka.Topics topics) {
        Map<String, Long> ends = new TreeMap<>();
        try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(consumerSettings(topics))) {
            for (String topic : topics.names()) {
                List<TopicPartition> partitions = consumer.partitionsFor(topic, PATIENCE).stream()
                        .map(info -> new TopicPartition(topic, info.partition()))
                        .toList();
                if (partitions.isEmpty()) {
                    throw new JetException("Kafka has no topic '" + topic + "'. Create it first");
                }
                consumer.endOffsets(partitions, PATIENCE)
                        .forEach((partition, end) -> ends.put(StartingConsumer.nameOf(partition), end));
            }
        }
        return ends;
    }

    private static Map<String, Long> checkWriting(Kafka.Topics topics) {
        Properties settings = producerSettings(topics);
        settings.put("max.block.ms", Long.toString(PATIENCE.toMillis()));
        KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(settings);
        try {
            producer.partitionsFor(topics.names().get(0));
        } finally {
            producer.close(Duration.ZERO);
        }
        return Batching.suiting(topics, PATIENCE);
    }

    private static ProducerRecord<byte[], byte[]> recordOf(String topic, List<?> parts) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, null, (Long) parts.get(3), (byte[]) parts.get(0), (byte[]) parts.get(1));
        for (Object header : (List<?>) parts.get(2)) {
            record.headers().add((String) ((List<?>) header).get(0), (byte[]) ((List<?>) header).get(1));
        }
        return record;
    }

    private static Properties consumerSettings(Kafka.Topics topics) {
        return settings(CONSUMER, topics, "deserializer", ByteArrayDeserializer.class);
    }

    private static Properties producerSettings(Kafka.Topics topics) {
        return settings(PRODUCER, topics, "serializer", ByteArraySerializer.class);
    }

    private static Properties settings(Map<String, String> defaults, Kafka.Topics topics, String role, Class<?> codec) {
        Properties settings = new Properties();
        settings.putAll(defaults);
        settings.putAll(topics.properties());
        settings.putAll(Map.of("key." + role, codec, "value." + role, codec));
        return settings;
    }
}
