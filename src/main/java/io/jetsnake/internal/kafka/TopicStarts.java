package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import io.jetsnake.internal.jet.ConnectorContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds where a source begins in each partition, at a job's first start. That is noted for each topic, so that a later job goes
 * on from there even if no checkpoint has the partition yet.
 */
final class TopicStarts {
    private static final String STARTS = "jetsnake.kafka.starts.1.";
    private static final String IDS = "jetsnake.kafka.ids.1.";

    private TopicStarts() {}

    /** By the names of all partitions that the topics have now. It may wait for the brokers a while. */
    static Map<String, Long> of(
            SourceSupplier.Options options, ConnectorContext job, Clients clients, Consumer<?, ?> consumer) {
        Map<String, Long> starts = new TreeMap<>();
        for (String topic : options.topics()) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic, KafkaErrors.ATTEMPT).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            if (partitions.isEmpty()) {
                throw new JetException("Kafka has no topic '" + topic + "'. Create it first");
            }
            String key = job.identity() + "@" + topic;
            if (job.epoch() > 0) {
                checkIsSame(topic, job, IDS + key, clients);
            }
            Map<String, Long> noted = job.computeNoteIfAbsent(STARTS + key, () -> {
                Map<String, Long> first = new TreeMap<>();
                options.start()
                        .offsetsIn(partitions, consumer)
                        .forEach((partition, offset) -> first.put(SourceSupplier.nameOf(partition), offset));
                return first;
            });
            partitions.stream()
                    .map(SourceSupplier::nameOf)
                    .forEach(name -> starts.put(name, noted.getOrDefault(name, Start.OLDEST)));
        }
        return starts;
    }

    /** A checkpoint's offsets would mean other records in a topic that was made anew, or that is another cluster's. */
    private static void checkIsSame(String topic, ConnectorContext job, String key, Clients clients) {
        String id = describe(topic, clients).topicId().toString();
        if (!id.equals(job.computeNoteIfAbsent(key, () -> id))) {
            throw new JetException("the topic " + topic + " is not the one that the stream has read so far. It was made"
                    + " anew, or these are other brokers, so the checkpoint's offsets do not hold. To keep the state and read"
                    + " this topic from its start, give the source another id and drop '" + job.label()
                    + "'. Or start the"
                    + " job fresh");
        }
    }

    private static TopicDescription describe(String topic, Clients clients) {
        Admin admin = clients.admin();
        try {
            DescribeTopicsOptions limit = new DescribeTopicsOptions().timeoutMs((int) KafkaErrors.ATTEMPT.toMillis());
            return requireNonNull(admin.describeTopics(List.of(topic), limit)
                    .allTopicNames()
                    .get()
                    .get(topic));
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException error ? error : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
