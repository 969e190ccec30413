package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.jet.JobNotes;
import java.io.Serial;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's ends at Kafka. They hold plain values, since Kafka's classes are only among the job's own jars. On the class path
 * they would hide the versions that Java jobs bring.
 */
public final class Kafka {
    private static final String CONNECTOR = "io.jetsnake.client.kafka.KafkaConnector";

    private Kafka() {}

    /**
     * Topics to read, or one to write.
     *
     * @param notes the key under which the job keeps where it began to read
     * @param ticks whether a source sends them to {@link Watermarks}
     * @param valuesOnly whether a source may leave out what only a {@code KafkaRecord} has
     */
    public record Topics(
            String notes,
            List<String> names,
            Map<String, String> properties,
            boolean fromOldest,
            boolean ticks,
            boolean valuesOnly)
            implements Serializable {}

    /** The part that knows Kafka. */
    public interface Connector {
        /** For a source, each partition's end, by its name. For a sink, properties that suit the topic. Throws if the broker or a topic is missing. */
        Map<String, Long> survey(Topics topics, boolean writes);

        Processor reader(Topics topics, Map<String, Long> ends);

        Processor writer(Topics topics, Map<String, Long> batching);
    }

    public static StreamStage<Object> read(Pipeline pipeline, Topics topics, int parallelism) {
        return pipeline.readFrom(
                        Sources.streamFromProcessor("kafka", ProcessorMetaSupplier.of(1, new End(topics, false))))
                .withoutTimestamps()
                .setLocalParallelism(parallelism);
    }

    /** Takes lists of a key, a value, headers and a timestamp. One producer on each member keeps the order of a key's records. */
    public static void write(GeneralStage<Object> records, Topics topics) {
        records.writeTo(Sinks.fromProcessor("to kafka", ProcessorMetaSupplier.of(1, new End(topics, true))))
                .setLocalParallelism(1);
    }

    private static final class End implements ProcessorSupplier {
        @Serial
        private static final long serialVersionUID = 1L;

        private final Topics topics;
        private final boolean writes;
        private transient @Nullable Supplier<Processor> processors;

        End(Topics topics, boolean writes) {
            this.topics = topics;
            this.writes = writes;
        }

        @Override
        public void init(Context context) throws ReflectiveOperationException {
            ClassLoader loader = Objects.requireNonNullElse(context.classLoader(), Kafka.class.getClassLoader());
            Connector connector;
            try {
                connector = loader.loadClass(CONNECTOR)
                        .asSubclass(Connector.class)
                        .getConstructor()
                        .newInstance();
            } catch (ClassNotFoundException e) {
                throw new JetException(
                        "this member takes no uploads, so it needs the jars of Jetsnake's lib/kafka on its class path");
            }
            Map<String, Long> found =
                    JobNotes.computeIfAbsent(context, topics.notes, () -> connector.survey(topics, writes));
            processors = () -> writes ? connector.writer(topics, found) : connector.reader(topics, found);
        }

        @Override
        public Collection<? extends Processor> get(int count) {
            return Stream.generate(requireNonNull(processors)).limit(count).toList();
        }
    }
}
