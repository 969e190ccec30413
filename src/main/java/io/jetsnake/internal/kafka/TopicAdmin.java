package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;

/** What a sink asks of the brokers before it writes. It is for the sink's thread, and its waits end when that is closed. */
final class TopicAdmin implements AutoCloseable {
    private final Admin admin;
    private final SinkThread thread;

    TopicAdmin(Clients clients, SinkThread thread) {
        this.admin = clients.admin();
        this.thread = thread;
    }

    /** It is empty if the broker does not tell, as to a user who may only write. */
    OptionalLong maxMessageBytes(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            ConfigEntry limit = requireNonNull(
                            await(admin.describeConfigs(List.of(resource)).all())
                                    .get(resource))
                    .get("max.message.bytes");
            return limit == null || limit.value() == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(Long.parseLong(limit.value()));
        } catch (KafkaException e) {
            if (e instanceof org.apache.kafka.common.errors.TimeoutException) {
                throw e;
            }
            return OptionalLong.empty();
        }
    }

    /** Afterwards, each of their transactions is committed or aborted for good, and their producers can send no more. */
    void fence(List<String> transactionalIds) {
        await(admin.fenceProducers(transactionalIds).all());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    /** The client has its own timeout. */
    private <T> T await(KafkaFuture<T> answer) {
        while (true) {
            thread.throwIfClosed();
            try {
                return answer.get(100, TimeUnit.MILLISECONDS);
            } catch (java.util.concurrent.TimeoutException e) {
                // It is looked at again.
            } catch (ExecutionException e) {
                throw e.getCause() instanceof KafkaException error ? error : new KafkaException(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException();
            }
        }
    }
}
