package payments;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonJobs;
import io.jetsnake.kafka.KafkaTopics;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Starts a job from the topic "amounts" to the topic "scores". Its argument is a broker's address. */
public final class ScoreKafka {
    public static void main(String[] arguments) {
        Properties consumer = new Properties();
        consumer.setProperty("bootstrap.servers", arguments[0]);
        consumer.setProperty("key.deserializer", StringDeserializer.class.getName());
        consumer.setProperty("value.deserializer", StringDeserializer.class.getName());

        Properties producer = new Properties();
        producer.setProperty("bootstrap.servers", arguments[0]);
        producer.setProperty("key.serializer", StringSerializer.class.getName());
        producer.setProperty("value.serializer", StringSerializer.class.getName());

        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        pipeline.readFrom(KafkaTopics.source(consumer, ScoreKafka::payment, "amounts"))
                .withoutTimestamps()
                .apply(ScoreStream::score)
                .writeTo(KafkaTopics.sink(producer, "scores", Score::card, Score::describe));

        JobConfig config = new JobConfig().setName("fraud-kafka").setSnapshotIntervalMillis(1000);

        PythonJobs.newJob(Hazelcast.bootstrappedInstance(), pipeline, config);
    }

    private static Payment payment(ConsumerRecord<String, String> record) {
        return new Payment(record.key(), Double.parseDouble(record.value()));
    }
}
