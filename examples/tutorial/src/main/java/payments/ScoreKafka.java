package payments;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonJobs;
import io.jetsnake.kafka.KafkaTopics;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Starts a job from the topic "amounts" to the topic "scores". Its arguments are a broker's address, and --login if that needs one. */
public final class ScoreKafka {
    public static void main(String[] arguments) {
        Properties properties = new Properties();
        properties.setProperty("bootstrap.servers", arguments[0]);
        for (String part : List.of("key", "value")) {
            properties.setProperty(part + ".deserializer", StringDeserializer.class.getName());
            properties.setProperty(part + ".serializer", StringSerializer.class.getName());
        }
        if (List.of(arguments).contains("--login")) {
            properties.setProperty("security.protocol", "SASL_SSL");
            properties.setProperty("sasl.mechanism", "SCRAM-SHA-256");
            // Each member reads this from its own environment, so the job holds no password.
            properties.setProperty("sasl.jaas.config", "${env:KAFKA_LOGIN}");
        }

        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(KafkaTopics.source(properties, ScoreKafka::payment, "amounts"))
                .withoutTimestamps()
                .apply(ScoreStream::score)
                .writeTo(KafkaTopics.sink(properties, "scores", Score::card, Score::describe));

        JobConfig config = new JobConfig().setName("fraud-kafka").setSnapshotIntervalMillis(1000);

        PythonJobs.newJob(Hazelcast.bootstrappedInstance(), pipeline, config);
    }

    private static Payment payment(ConsumerRecord<String, String> record) {
        return new Payment(record.key(), Double.parseDouble(record.value()));
    }
}
