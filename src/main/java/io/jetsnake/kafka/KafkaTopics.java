package io.jetsnake.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamSource;
import io.jetsnake.internal.kafka.RecordEncoder;
import io.jetsnake.internal.kafka.SinkSupplier;
import io.jetsnake.internal.kafka.SourceSupplier;
import io.jetsnake.internal.kafka.Start;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Reads and writes Kafka topics exactly once, also through an outage of the brokers. It needs {@code kafka-clients} 4.1 or later
 * among the job's jars.
 *
 * <pre>{@code
 * pipeline.readFrom(KafkaTopics.<String, String, String>source(consumer, record -> record.value(), "in"))
 *         .withoutTimestamps()
 *         .writeTo(KafkaTopics.sink(producer, "out", item -> null, item -> item));
 * }</pre>
 */
public final class KafkaTopics {
    private static final String RESET = "auto.offset.reset";

    private KafkaTopics() {}

    /**
     * A stream of the topics' committed records. It starts with the oldest, or with {@code auto.offset.reset=latest} where
     * the topics end when the job first starts. If records are deleted before it has read them, the job stops.
     *
     * @param properties of Kafka's consumer, with its deserializers. With a {@code group.id}, each finished snapshot's offsets
     *     are committed to that group.
     * @param projectionFn makes an item of a record, or returns null to skip it
     */
    public static <K, V, T> StreamSource<T> source(
            Properties properties, FunctionEx<ConsumerRecord<K, V>, T> projectionFn, String... topics) {
        Map<String, Object> settings = settings(properties, "key.deserializer", "value.deserializer");
        Object start = Objects.requireNonNullElse(settings.remove(RESET), "earliest");
        if (!List.of("earliest", "latest").contains(start)) {
            throw new IllegalArgumentException(RESET + " must be earliest or latest, but is " + start);
        }
        return source(
                settings,
                Start.of(start.equals("earliest") ? Start.Kind.OLDEST : Start.Kind.CURRENT),
                projectionFn,
                topics);
    }

    /** Like {@link #source(Properties, FunctionEx, String...)}, with a start that takes the place of {@code auto.offset.reset}. */
    public static <K, V, T> StreamSource<T> source(
            Properties properties,
            KafkaStart start,
            FunctionEx<ConsumerRecord<K, V>, T> projectionFn,
            String... topics) {
        Map<String, Object> settings = settings(properties, "key.deserializer", "value.deserializer");
        settings.remove(RESET);
        return source(settings, requireNonNull(start, "start must not be null").start, projectionFn, topics);
    }

    @SuppressWarnings("unchecked")
    private static <K, V, T> StreamSource<T> source(
            Map<String, Object> settings,
            Start start,
            FunctionEx<ConsumerRecord<K, V>, T> projectionFn,
            String... topics) {
        requireNonNull(projectionFn, "projectionFn must not be null");
        if (topics.length == 0) {
            throw new IllegalArgumentException("a source needs at least one topic");
        }
        start.check(List.of(topics), settings);
        SourceSupplier.Options options = new SourceSupplier.Options(
                settings,
                List.of(topics),
                null,
                start,
                (partition, record) -> projectionFn.apply((ConsumerRecord<K, V>) record),
                null);
        return Sources.streamFromProcessorWithWatermarks(
                "kafka", true, policy -> new SourceSupplier(options, policy).asVertex());
    }

    /**
     * Writes a record for each item. With {@code EXACTLY_ONCE}, each snapshot commits a transaction.
     *
     * @param properties of Kafka's producer, with its serializers. A {@code transactional.id} takes the place of the job's name
     *     as the start of the sink's ids.
     * @param keyFn may return null
     * @param valueFn returns null for a tombstone
     */
    @SuppressWarnings("unchecked")
    public static <T> Sink<T> sink(
            Properties properties, String topic, FunctionEx<? super T, ?> keyFn, FunctionEx<? super T, ?> valueFn) {
        Serializing encoders = new Serializing(
                (FunctionEx<Object, ?>) requireNonNull(keyFn, "keyFn must not be null"),
                (FunctionEx<Object, ?>) requireNonNull(valueFn, "valueFn must not be null"));
        SinkSupplier supplier = new SinkSupplier(
                settings(properties, "key.serializer", "value.serializer"),
                requireNonNull(topic, "topic must not be null"),
                encoders);
        return Sinks.fromProcessor("to kafka", supplier.asVertex());
    }

    private static Map<String, Object> settings(Properties properties, String keyCodec, String valueCodec) {
        Map<String, Object> settings = new HashMap<>();
        properties.stringPropertyNames().forEach(name -> settings.put(name, properties.getProperty(name)));
        properties.forEach((name, value) -> settings.put((String) name, value));
        for (String name : List.of("bootstrap.servers", keyCodec, valueCodec)) {
            if (!settings.containsKey(name)) {
                throw new IllegalArgumentException("the properties lack " + name);
            }
        }
        return settings;
    }

    /** The sink's producer takes bytes, since it may have to send records again that it has read back. */
    private record Serializing(FunctionEx<Object, ?> keyFn, FunctionEx<Object, ?> valueFn)
            implements RecordEncoder.Factory {
        @Override
        public RecordEncoder open(RecordEncoder.Target target) {
            ProducerConfig config = new ProducerConfig(target.properties());
            Serializer<Object> keys = serializer(config, "key.serializer", true);
            Serializer<Object> values = serializer(config, "value.serializer", false);
            return new RecordEncoder() {
                @Override
                public ProducerRecord<byte[], byte[]> encode(Object item) {
                    Headers headers = new RecordHeaders();
                    byte[] key = keys.serialize(target.topic(), headers, keyFn.apply(item));
                    byte[] value = values.serialize(target.topic(), headers, valueFn.apply(item));
                    return new ProducerRecord<>(target.topic(), null, key, value, headers);
                }

                @Override
                public void close() {
                    keys.close();
                    values.close();
                }
            };
        }

        @SuppressWarnings("unchecked")
        private static Serializer<Object> serializer(ProducerConfig config, String name, boolean isKey) {
            Serializer<Object> serializer = config.getConfiguredInstance(name, Serializer.class);
            serializer.configure(config.originals(), isKey);
            return serializer;
        }
    }
}
