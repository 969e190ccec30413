package payments;

import static com.hazelcast.jet.config.ProcessingGuarantee.EXACTLY_ONCE;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.kafka.KafkaSinks;
import com.hazelcast.jet.kafka.KafkaSources;
import com.hazelcast.jet.pipeline.Pipeline;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Starts a job from the topic "amounts" to the topic "scores". Its argument is a broker's address. */
public final class ScoreKafka {
    public static void main(String[] arguments) {
        Properties consumer = new Properties();
        consumer.setProperty("bootstrap.servers", arguments[0]);
        consumer.setProperty("key.deserializer", StringDeserializer.class.getName());
        consumer.setProperty("value.deserializer", StringDeserializer.class.getName());
        consumer.setProperty("auto.offset.reset", "earliest");
        consumer.setProperty("isolation.level", "read_committed");

        Properties producer = new Properties();
        producer.setProperty("bootstrap.servers", arguments[0]);
        producer.setProperty("key.serializer", StringSerializer.class.getName());
        producer.setProperty("value.serializer", StringSerializer.class.getName());
        producer.setProperty("transaction.timeout.ms", "900000");

        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        pipeline.readFrom(KafkaSources.<String, String>kafka(consumer, "amounts"))
                .withoutTimestamps()
                .map(record -> new Payment(record.getKey(), Double.parseDouble(record.getValue())))
                .apply(ScoreStream::score)
                .writeTo(KafkaSinks.kafka(producer, "scores", Score::card, Score::describe));

        JobConfig config = new JobConfig()
                .setName("fraud-kafka")
                .setProcessingGuarantee(EXACTLY_ONCE)
                .setSnapshotIntervalMillis(1000);
        Hazelcast.bootstrappedInstance().getJet().newJob(pipeline, config);
    }
}
