package io.jetsnake.support;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A Kafka broker on loopback, in a JVM of its own. */
public final class Broker implements AutoCloseable {
    private final List<Integer> ports = Ports.free(2);
    private final Process process;

    public Broker(Path directory) throws Exception {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "process.roles", "broker,controller",
                "node.id", "1",
                "listeners", "PLAINTEXT://" + address() + ",CONTROLLER://127.0.0.1:" + ports.get(1),
                "controller.listener.names", "CONTROLLER",
                "controller.quorum.voters", "1@127.0.0.1:" + ports.get(1),
                "log.dirs", directory.resolve("data").toString(),
                "log.cleaner.enable", "false",
                "offsets.topic.replication.factor", "1"));
        settings.put("log.retention.ms", "-1"); // Records with old event times would be deleted.
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        Path file = directory.resolve("server.properties");
        try (var out = Files.newBufferedWriter(file)) {
            settings.store(out, null);
        }
        String id = Uuid.randomUuid().toString();
        Shell.run(java("kafka.tools.StorageTool", "format", "--cluster-id=" + id, "--config=" + file))
                .output();
        process = new ProcessBuilder(java("kafka.Kafka", file.toString()))
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("broker.log").toFile())
                .start();
    }

    /** For a client of any kind, with text as keys and values. */
    public Properties client() {
        Properties properties = new Properties();
        properties.putAll(Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest"));
        for (String part : List.of("key", "value")) {
            properties.put(part + ".serializer", StringSerializer.class.getName());
            properties.put(part + ".deserializer", StringDeserializer.class.getName());
        }
        return properties;
    }

    /** Waits for the broker if it is still starting. */
    public void createTopic(String name, int partitions) throws Exception {
        try (Admin admin = Admin.create(client())) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                    .all()
                    .get();
        }
    }

    /** The committed values in a topic's first partition, once there are so many. */
    public List<String> committed(String topic, int count) {
        Properties settings = client();
        settings.put("isolation.level", "read_committed");
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<String, String>(settings)) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            Waiting.await().pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.size() >= count;
            });
        }
        return values;
    }

    @Override
    public void close() throws InterruptedException {
        process.destroyForcibly().waitFor(30, SECONDS);
    }

    public String address() {
        return "127.0.0.1:" + ports.get(0);
    }

    private static String[] java(String... arguments) {
        Stream<String> jvm = Stream.of(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"));
        return Stream.concat(jvm, Stream.of(arguments)).toArray(String[]::new);
    }
}
