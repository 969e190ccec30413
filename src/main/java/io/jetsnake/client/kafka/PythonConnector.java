package io.jetsnake.client.kafka;

import com.hazelcast.jet.core.EventTimePolicy;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.client.member.Kafka;
import io.jetsnake.internal.kafka.RecordEncoder;
import io.jetsnake.internal.kafka.SinkSupplier;
import io.jetsnake.internal.kafka.SourceSupplier;
import io.jetsnake.internal.kafka.Start;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Carries bytes, which Python decodes and encodes.
 *
 * <p>A record that is read is a list of its partition's name, its offset, timestamp, key, value and headers, its topic and its
 * partition. If only values are wanted, it ends with the value. One to write is a list of a key, a value, headers and a
 * timestamp. A large dead letter has a shorter value after those, for a topic that would refuse the whole.
 */
public final class PythonConnector implements BiFunction<Kafka.Topics, Boolean, ProcessorSupplier> {
    /** For the framing of a record, and of the batch around it. */
    private static final int OVERHEAD = 200;

    @Override
    public ProcessorSupplier apply(Kafka.Topics topics, Boolean writes) {
        Map<String, Object> properties = new HashMap<>(topics.properties());
        if (writes) {
            return new SinkSupplier(
                    properties, topics.names().get(0), target -> item -> recordOf((List<?>) item, target));
        }
        properties.put("key.deserializer", ByteArrayDeserializer.class);
        properties.put("value.deserializer", ByteArrayDeserializer.class);
        return new SourceSupplier(
                new SourceSupplier.Options(
                        properties,
                        topics.names(),
                        topics.notes(),
                        startOf(topics),
                        topics.valuesOnly() ? PythonConnector::valueOf : PythonConnector::partsOf,
                        topics.ticks() ? Kafka::heartbeat : null),
                EventTimePolicy.noEventTime());
    }

    @SuppressWarnings("unchecked")
    private static Start startOf(Kafka.Topics topics) {
        if (topics.start() instanceof Long millis) {
            return new Start(Start.Kind.TIME, millis, Map.of());
        }
        if (topics.start() instanceof Map<?, ?> offsets) {
            return new Start(Start.Kind.OFFSETS, 0, (Map<String, Map<Integer, Long>>) offsets);
        }
        return Start.of(
                topics.start() != null
                        ? Start.Kind.GROUP
                        : topics.fromOldest() ? Start.Kind.OLDEST : Start.Kind.CURRENT);
    }

    private static Object valueOf(String partition, ConsumerRecord<?, ?> record) {
        return Arrays.asList(partition, record.offset(), record.timestamp(), null, record.value());
    }

    private static Object partsOf(String partition, ConsumerRecord<?, ?> record) {
        List<Object> headers = new ArrayList<>(0);
        record.headers().forEach(header -> headers.add(Arrays.asList(header.key(), header.value())));
        return Arrays.asList(
                partition,
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers,
                record.topic(),
                record.partition());
    }

    private static ProducerRecord<byte[], byte[]> recordOf(List<?> parts, RecordEncoder.Target target) {
        byte[] key = (byte[]) parts.get(0);
        byte[] value = (byte[]) parts.get(1);
        if (parts.size() > 4 && (key == null ? 0 : key.length) + value.length + OVERHEAD > target.maxRecordBytes()) {
            target.warnings()
                    .accept(
                            "A dead letter of " + value.length + " bytes is too large for the topic " + target.topic()
                                    + ", so its item is cut short. Raise the topic's max.message.bytes to keep such items whole");
            value = (byte[]) parts.get(4);
        }
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(target.topic(), null, (Long) parts.get(3), key, value);
        for (Object header : (List<?>) parts.get(2)) {
            record.headers().add((String) ((List<?>) header).get(0), (byte[]) ((List<?>) header).get(1));
        }
        return record;
    }
}
