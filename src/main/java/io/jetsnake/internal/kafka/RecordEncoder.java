package io.jetsnake.internal.kafka;

import java.io.Serializable;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes a sink's records of its items, on one thread. */
public interface RecordEncoder {
    ProducerRecord<byte[], byte[]> encode(Object item);

    default void close() {}

    /** Where the records go. Their size is bounded by the topic's limit and the producer's. */
    record Target(String topic, Map<String, Object> properties, long maxRecordBytes, Consumer<String> warnings) {}

    /** Makes one for each processor. */
    interface Factory extends Serializable {
        RecordEncoder open(Target target);
    }
}
