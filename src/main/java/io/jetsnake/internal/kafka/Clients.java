package io.jetsnake.internal.kafka;

import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.jet.ConnectorContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Makes the Kafka clients of one vertex on one member, and passes their warnings on to the job's log. Any thread may use it. */
final class Clients implements AutoCloseable {
    private static final long WARNING_INTERVAL_NANOS = Duration.ofSeconds(20).toNanos();

    /** Kafka's errors quote the parts of a login that it cannot parse. */
    private static final Pattern SECRET_IN_LOGIN =
            Pattern.compile("(?i)(?:password|secret)\\s*=(.*?)(?=\\s\\w+\\s*=|$)");

    /** Where Kafka's warnings arrive if its SLF4J is bound to the JDK's logging, as it is for a Python program. */
    private final Logger kafkaLog = Logger.getLogger("org.apache.kafka");

    private final Handler relay = new Relay();
    private final Map<String, Object> given;
    private final ConnectorContext job;
    private final SaslProvider sasl;
    private final String clientId;
    private final AtomicInteger count = new AtomicInteger();
    private final AtomicLong nextWarning = new AtomicLong(System.nanoTime());

    Clients(Map<String, Object> stored, ConnectorContext job, ProcessorSupplier.Context context) {
        this.given = withSecrets(stored, job);
        this.job = job;
        this.clientId = String.valueOf(given.getOrDefault(
                "client.id",
                "jetsnake-" + Long.toHexString(ThreadLocalRandom.current().nextLong())));
        this.sasl = new SaslProvider(context.classLoader());
        kafkaLog.addHandler(relay);
    }

    /** The user's, with the secrets that they name. */
    Map<String, Object> properties() {
        return given;
    }

    String servers() {
        return String.valueOf(given.get("bootstrap.servers"));
    }

    /** Offsets are committed only for snapshots, whatever the user says. */
    <K, V> KafkaConsumer<K, V> consumer(Map<String, Object> defaults) {
        Map<String, Object> settings = settings(defaults);
        settings.put("enable.auto.commit", false);
        return sasl.around(() -> new KafkaConsumer<>(settings));
    }

    /** @param transactionalId null for a producer without transactions */
    KafkaProducer<byte[], byte[]> producer(
            Map<String, Object> defaults, Map<String, Object> overrides, @Nullable String transactionalId) {
        Map<String, Object> settings = settings(defaults);
        settings.putAll(overrides);
        settings.compute("transactional.id", (name, own) -> transactionalId);
        return sasl.around(() -> new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    Admin admin() {
        return sasl.around(() -> Admin.create(connectionSettings()));
    }

    /** From a sink's properties. */
    KafkaConsumer<byte[], byte[]> readerOfOutput(String isolationLevel) {
        Map<String, Object> settings = connectionSettings();
        settings.putAll(Map.of("isolation.level", isolationLevel, "auto.offset.reset", "earliest"));
        return sasl.around(
                () -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** For what may happen many times a second. Warnings that follow each other closely are dropped. */
    void warnNowAndThen(String message) {
        long due = nextWarning.get();
        long now = System.nanoTime();
        if (now - due >= 0 && nextWarning.compareAndSet(due, now + WARNING_INTERVAL_NANOS)) {
            job.warn(message);
        }
    }

    @Override
    public void close() {
        kafkaLog.removeHandler(relay);
        sasl.close();
    }

    /** Kafka's own providers have the same notation, so it is theirs if the user has named any. */
    private static Map<String, Object> withSecrets(Map<String, Object> stored, ConnectorContext job) {
        Map<String, Object> resolved = new HashMap<>(stored);
        resolved.replaceAll((name, value) -> value instanceof String text && !stored.containsKey("config.providers")
                ? job.resolve(name, text)
                : value);
        SECRET_IN_LOGIN
                .matcher(String.valueOf(resolved.get("sasl.jaas.config")))
                .results()
                .forEach(
                        secret -> Stream.of(secret.group(1).split("[\"'\\s;]+")).forEach(job::hide));
        return resolved;
    }

    private Map<String, Object> connectionSettings() {
        Map<String, Object> settings = settings(Map.of());
        settings.keySet()
                .removeIf(name -> ProducerConfig.configNames().contains(name)
                        && !AdminClientConfig.configNames().contains(name));
        return settings;
    }

    /** The JVM's registry of metrics wants each client to have an id of its own. */
    private Map<String, Object> settings(Map<String, Object> defaults) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put("client.id", clientId + "-" + count.incrementAndGet());
        settings.put("enable.metrics.push", false);
        settings.putAll(given);
        return settings;
    }

    private final class Relay extends Handler {
        @Override
        public void publish(LogRecord record) {
            String message = String.valueOf(record.getMessage());
            if (record.getLevel().intValue() >= Level.WARNING.intValue() && message.contains("clientId=" + clientId)) {
                warnNowAndThen("Kafka: " + message.replaceFirst("^\\[[^]]*] ", "")
                        + (record.getThrown() == null ? "" : " (" + record.getThrown() + ")"));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
