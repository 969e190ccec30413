package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.jet.ConnectorContext;
import java.io.Serial;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** A Kafka sink on one member. At the job's first start it checks that the topic can be written as the job will. */
public final class SinkSupplier implements ProcessorSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    private static final String TIMEOUT = "transaction.timeout.ms";

    /** The most that a broker allows by default. */
    private static final int DEFAULT_TIMEOUT = 900_000;

    private final Map<String, Object> properties;
    private final String topic;
    private final RecordEncoder.Factory encoders;
    private transient @Nullable Shared shared;

    /**
     * @param idPrefix of the transactional ids, or null without transactions
     * @param keyPrefix of the keys of this sink's metadata
     */
    record Shared(
            Map<String, Object> properties,
            String topic,
            RecordEncoder.Factory encoders,
            ConnectorContext job,
            Clients clients,
            KafkaErrors errors,
            @Nullable String idPrefix,
            String keyPrefix) {
        /** It is the same for each job of this name, so that a new one ends the transactions which a killed one has left open. */
        @Nullable
        String transactionalId(int writer) {
            return idPrefix == null ? null : idPrefix + writer;
        }

        KafkaProducer<byte[], byte[]> newProducer(
                int writer, Map<String, Object> defaults, Map<String, Object> overrides) {
            Map<String, Object> all = new HashMap<>(defaults);
            all.put(TIMEOUT, DEFAULT_TIMEOUT);
            if (properties.containsKey("delivery.timeout.ms")) { // It may leave no room for Kafka's own default.
                all.put("linger.ms", 0);
            }
            return clients.producer(all, overrides, transactionalId(writer));
        }
    }

    public SinkSupplier(Map<String, Object> properties, String topic, RecordEncoder.Factory encoders) {
        this.properties = properties;
        this.topic = topic;
        this.encoders = encoders;
    }

    public ProcessorMetaSupplier asVertex() {
        return ConnectorContext.vertex(1, this, "the topic " + topic, List.of());
    }

    @Override
    public void init(Context context) {
        boolean isTransactional = context.processingGuarantee() == ProcessingGuarantee.EXACTLY_ONCE;
        if (isTransactional) {
            checkInterval(context.jobConfig().getSnapshotIntervalMillis());
        }
        String name = Objects.requireNonNullElse(context.jobConfig().getName(), Util.idToString(context.jobId()));
        ConnectorContext job = new ConnectorContext(context);
        String idPrefix = properties.getOrDefault("transactional.id", "jetsnake." + name) + "." + topic + "."
                + job.identity().replace(' ', '-') + ".";
        Clients clients = new Clients(properties, job, context);
        Shared made = new Shared(
                clients.properties(),
                topic,
                encoders,
                job,
                clients,
                new KafkaErrors(
                        "write to " + topic + " on the Kafka brokers " + clients.servers(),
                        context.snapshottingEnabled(),
                        job::mask),
                isTransactional ? idPrefix : null,
                "jetsnake.kafka.sink.1." + job.identity() + ".");
        shared = made;
        if (context.memberIndex() == 0) {
            job.inform("Keys go to the partitions of " + topic + " by " + describePartitioner());
        }
        job.computeMetadataIfAbsent(made.keyPrefix + "checked", () -> check(made, context.memberIndex()));
    }

    @Override
    public Collection<? extends Processor> get(int count) {
        return Stream.generate(() -> new SinkProcessor(requireNonNull(shared)))
                .limit(count)
                .toList();
    }

    @Override
    public void close(@Nullable Throwable error) {
        if (shared != null) {
            shared.clients.close();
        }
    }

    /** A tombstone deletes a value only in its own partition, so all of a topic's producers have to agree on this. */
    private String describePartitioner() {
        Object chosen = properties.get("partitioner.class");
        String name = chosen instanceof Class<?> type ? type.getName() : String.valueOf(chosen);
        return chosen == null
                ? "murmur2, as from Kafka's Java client and kafka-python. confluent-kafka and other clients on librdkafka use crc32"
                : name.endsWith(".Crc32Partitioner")
                        ? "crc32, as from confluent-kafka and other clients on librdkafka"
                        : name;
    }

    private void checkInterval(long intervalMillis) {
        long timeout = Long.parseLong(String.valueOf(properties.getOrDefault(TIMEOUT, DEFAULT_TIMEOUT))
                .strip());
        if (intervalMillis >= timeout) {
            throw new JetException(
                    "the snapshot interval of " + intervalMillis + " ms is not below the " + TIMEOUT + " of "
                            + timeout + " for the topic " + topic
                            + ", so each transaction would expire before its snapshot commits it."
                            + " Shorten the interval, or raise the timeout");
        }
    }

    private boolean check(Shared made, int writer) {
        KafkaProducer<byte[], byte[]> producer = null;
        try {
            KafkaProducer<byte[], byte[]> probe =
                    made.newProducer(writer, Map.of(), Map.of("max.block.ms", KafkaErrors.ATTEMPT.toMillis()));
            producer = probe;
            encoders.open(new RecordEncoder.Target(topic, made.properties, Long.MAX_VALUE, made.job::warn))
                    .close();
            return made.errors.atFirstStart(
                    () -> {
                        probe.partitionsFor(topic);
                        if (made.idPrefix != null) {
                            probe.initTransactions();
                        }
                        return true;
                    },
                    "Do the members reach the brokers, with the right security properties, and does the topic exist?");
        } catch (KafkaException e) {
            throw made.errors.of(e);
        } finally {
            if (producer != null) {
                producer.close(Duration.ZERO);
            }
        }
    }
}
