package io.jetsnake.client.kafka;

import io.jetsnake.client.member.Kafka;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;

/** With the client's own small batches, a sink's requests would take more of a member's cores than its records. */
final class Batching {
    private static final long BYTES = 128 << 10;
    private static final long LINGER_MILLIS = 10;

    private Batching() {}

    /** The producer's properties for larger batches. None if the user's own, or the topic's limit, might be at odds with them. */
    static Map<String, Long> suiting(Kafka.Topics topics, Duration patience) {
        boolean isBounded = Stream.of("delivery.timeout.ms", "buffer.memory", "max.request.size")
                .anyMatch(topics.properties()::containsKey);
        return new TreeMap<>(
                isBounded || limitOf(topics, patience) < BYTES
                        ? Map.of()
                        : Map.of("batch.size", BYTES, "linger.ms", LINGER_MILLIS));
    }

    /** A batch over it would be sent again and again. It is 0 if the broker does not tell, as to a user who may only write. */
    private static long limitOf(Kafka.Topics topics, Duration patience) {
        ConfigResource topic =
                new ConfigResource(ConfigResource.Type.TOPIC, topics.names().get(0));
        Admin admin = null;
        try {
            admin = Admin.create(new HashMap<String, Object>(topics.properties()));
            var options = new DescribeConfigsOptions().timeoutMs((int) patience.toMillis());
            Config config = admin.describeConfigs(List.of(topic), options)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .get(topic);
            var limit = Objects.requireNonNull(config).get("max.message.bytes");
            return limit == null || limit.value() == null ? 0 : Long.parseLong(limit.value());
        } catch (KafkaException | CompletionException e) {
            return 0;
        } finally {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
        }
    }
}
