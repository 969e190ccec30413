package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.jet.core.EventTimePolicy;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.jet.ConnectorContext;
import java.io.Serial;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A Kafka source on one member. At the job's first start it checks the topics, and finds where it begins in them. */
public final class SourceSupplier implements ProcessorSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Kafka's own would skip deleted records, and read those of aborted transactions. */
    private static final Map<String, Object> DEFAULTS =
            Map.of("auto.offset.reset", "none", "isolation.level", "read_committed", "allow.auto.create.topics", false);

    private final Options options;
    private final EventTimePolicy<?> eventTime;
    private transient @Nullable Shared shared;
    private transient @Nullable Clients clients;

    /**
     * What to read, and what to make of it.
     *
     * @param metadataKey the key under which the job keeps the partitions' starts, or null for one made of the vertex's name
     * @param projection makes an item of a partition's {@linkplain #nameOf name} and a record, or returns null
     * @param heartbeats makes the item that is emitted now and then for each partition that is read to its end, from its name
     *     and a clock. That is null for a new partition.
     */
    public record Options(
            Map<String, Object> properties,
            List<String> topics,
            @Nullable String metadataKey,
            Start start,
            BiFunctionEx<String, ConsumerRecord<?, ?>, @Nullable Object> projection,
            @Nullable BiFunctionEx<String, @Nullable Long, Object> heartbeats)
            implements Serializable {}

    /** @param starts in the partitions that there were at the job's first start, by their names */
    record Shared(
            Options options,
            ConnectorContext job,
            Clients clients,
            KafkaErrors errors,
            Map<String, Long> starts,
            boolean hasEventTime,
            TopicWatch watch) {
        KafkaConsumer<Object, Object> newConsumer() {
            return clients.consumer(DEFAULTS);
        }
    }

    public SourceSupplier(Options options, EventTimePolicy<?> eventTime) {
        this.options = options;
        this.eventTime = eventTime;
    }

    public ProcessorMetaSupplier asVertex() {
        return ConnectorContext.vertex(2, this, "offsets in Kafka", options.topics);
    }

    /** A partition's identity, which jobs store. No topic has a colon in its name. */
    static String nameOf(TopicPartition partition) {
        return "kafka:" + partition.topic() + ":" + partition.partition();
    }

    @Override
    public void init(Context context) {
        ConnectorContext job = new ConnectorContext(context);
        Clients made = new Clients(options.properties, job, context);
        clients = made;
        KafkaErrors errors = new KafkaErrors(
                "read " + String.join(", ", options.topics) + " on the Kafka brokers " + made.servers(),
                context.snapshottingEnabled(),
                job::mask);
        String key = Objects.requireNonNullElse(options.metadataKey, "jetsnake.kafka.1." + context.vertexName());
        boolean hasEventTime = options.heartbeats != null || eventTime.watermarkThrottlingFrameSize() > 0;
        shared = new Shared(
                options,
                job,
                made,
                errors,
                job.computeMetadataIfAbsent(key, () -> starts(job, made, errors)),
                hasEventTime,
                new TopicWatch(made, options.topics, hasEventTime));
    }

    @Override
    public Collection<? extends Processor> get(int count) {
        return Stream.generate(() -> new SourceProcessor(requireNonNull(shared), eventTime))
                .limit(count)
                .toList();
    }

    @Override
    public void close(@Nullable Throwable error) {
        if (shared != null) {
            shared.watch.close();
        }
        if (clients != null) {
            clients.close();
        }
    }

    private Map<String, Long> starts(ConnectorContext job, Clients made, KafkaErrors errors) {
        try (KafkaConsumer<Object, Object> consumer = made.consumer(DEFAULTS)) {
            return errors.atFirstStart(
                    () -> TopicStarts.of(options, job, made, consumer),
                    "Do the members reach the brokers, with the right security properties?");
        } catch (KafkaException e) {
            throw errors.of(e);
        }
    }
}
