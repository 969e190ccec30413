package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.kafka.KafkaStart;
import io.jetsnake.kafka.KafkaTopics;
import io.jetsnake.support.Broker;
import io.jetsnake.support.WithOwnMember;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A Java pipeline from Kafka to Kafka, through Jet's own state. */
@Tag("slow")
class KafkaCheckpointIT extends WithOwnMember {
    @Test
    void itBeginsWhereItIsToldAndGoesOnFromItsCheckpointOnceTheClusterIsLost() throws Exception {
        Instant now = Instant.now();
        try (Broker broker = new Broker(temporary);
                var producer = new KafkaProducer<String, String>(broker.client())) {
            broker.createTopic("in", 1);
            broker.createTopic("sums", 1);
            for (int n = 0; n < 4; n++) {
                producer.send(new ProducerRecord<>("in", 0, now.toEpochMilli() + n, "", Integer.toString(1 << n)));
            }
            KafkaStart start = KafkaStart.at(now.plusMillis(2));
            start(broker, start, false);
            assertThat(broker.committed("sums", 2)).containsExactly("4", "12");

            member().getLifecycleService().terminate();
            producer.send(new ProducerRecord<>("in", "16"));
            startMember(true);
            Job second = start(broker, start, false);
            assertThat(broker.committed("sums", 3)).containsExactly("4", "12", "28");

            PythonJobs.stop(member(), second);
            start(broker, KafkaStart.at(Map.of(new TopicPartition("in", 0), 3L)), true);
            assertThat(broker.committed("sums", 5)).containsExactly("4", "12", "28", "8", "24");
            member().getLifecycleService().terminate();
        }
    }

    private Job start(Broker broker, KafkaStart start, boolean isFresh) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(KafkaTopics.<String, String, Long>source(
                        broker.client(), start, record -> Long.valueOf(record.value()), "in"))
                .withoutTimestamps()
                .groupingKey(number -> "all")
                .rollingAggregate(AggregateOperations.summingLong(Long::longValue))
                .writeTo(KafkaTopics.sink(
                        broker.client(),
                        "sums",
                        Map.Entry::getKey,
                        sum -> sum.getValue().toString()));
        return PythonJobs.newJob(
                member(),
                pipeline,
                new JobConfig().setName("sums").setSnapshotIntervalMillis(100),
                new CheckpointConfig()
                        .setDirectory(temporary.resolve("checkpoints").toString())
                        .setFresh(isFresh));
    }
}
