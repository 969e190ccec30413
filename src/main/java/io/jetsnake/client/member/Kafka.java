package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.jet.ConnectorContext;
import io.jetsnake.internal.wire.Envelope;
import java.io.Serial;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A job's ends at Kafka. They hold plain values, since Kafka's classes are only among the job's own jars. On the class path
 * they would hide the versions that Java jobs bring.
 */
public final class Kafka {
    private static final String CONNECTOR = "io.jetsnake.client.kafka.PythonConnector";

    private Kafka() {}

    /**
     * Topics to read, or one to write.
     *
     * @param notes the key under which the job's metadata has where it began to read
     * @param ticks whether a source sends heartbeats to {@link Watermarks}
     * @param valuesOnly whether a source may leave out what only a {@code KafkaRecord} has
     * @param start in place of the oldest or the current record: milliseconds, offsets by topic and partition, or "group"
     */
    public record Topics(
            String notes,
            List<String> names,
            Map<String, String> properties,
            boolean fromOldest,
            boolean ticks,
            boolean valuesOnly,
            @Nullable Serializable start)
            implements Serializable {}

    public static StreamStage<Object> read(Pipeline pipeline, Topics topics, int parallelism) {
        return pipeline.readFrom(
                        Sources.streamFromProcessor("kafka", ProcessorMetaSupplier.of(1, new Vertex(topics, false))))
                .withoutTimestamps()
                .setLocalParallelism(parallelism);
    }

    /** One producer on each member keeps the order of a key's records. */
    public static void write(GeneralStage<Object> records, Topics topics) {
        ProcessorMetaSupplier vertex =
                ConnectorContext.vertex(1, new Vertex(topics, true), "the topic " + topics.names.get(0), List.of());
        records.writeTo(Sinks.fromProcessor("to kafka", vertex)).setLocalParallelism(1);
    }

    /** For the connector. Without a time, it only says that the partition exists. */
    public static Object heartbeat(String partition, @Nullable Long clockMillis) {
        return Envelope.heartbeat(partition, clockMillis == null ? Envelope.NO_TIME : clockMillis);
    }

    /** A new instance of a class in the job's jars. */
    static Object load(String name, ProcessorSupplier.Context context) throws ReflectiveOperationException {
        ClassLoader loader = Objects.requireNonNullElse(context.classLoader(), Kafka.class.getClassLoader());
        return loader.loadClass(name).getConstructor().newInstance();
    }

    /** Stands for the connector's supplier. */
    private static final class Vertex implements ProcessorSupplier {
        @Serial
        private static final long serialVersionUID = 1L;

        private final Topics topics;
        private final boolean writes;
        private transient @Nullable ProcessorSupplier supplier;

        Vertex(Topics topics, boolean writes) {
            this.topics = topics;
            this.writes = writes;
        }

        @Override
        @SuppressWarnings("unchecked")
        public void init(Context context) throws Exception {
            supplier =
                    ((BiFunction<Topics, Boolean, ProcessorSupplier>) load(CONNECTOR, context)).apply(topics, writes);
            supplier.init(context);
        }

        @Override
        public Collection<? extends Processor> get(int count) {
            return requireNonNull(supplier).get(count);
        }

        @Override
        public void close(@Nullable Throwable error) throws Exception {
            if (supplier != null) {
                supplier.close(error);
            }
        }
    }
}
