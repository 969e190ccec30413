package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.WindowDefinition;
import io.jetsnake.kafka.KafkaTopics;
import io.jetsnake.support.Broker;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A partition of {@link KafkaTopics#source} is idle only while the brokers say that it is empty. */
@Tag("slow")
class KafkaEventTimeIT extends WithProject {
    private static final long IDLE_MILLIS = 500;
    private static final int PER_PARTITION = 3000;

    private final List<Long> counts = Jobs.newList();

    @Test
    void neitherAStallNorAnOpenTransactionMakesRecordsLateAndAnEmptyPartitionHoldsNothingBack() throws Exception {
        try (Broker broker = new Broker(temporary)) {
            broker.createTopic("in", 4);
            Properties transactional = broker.client();
            transactional.put("transactional.id", "upstream");
            try (var plain = new KafkaProducer<String, String>(broker.client());
                    var slow = new KafkaProducer<String, String>(transactional)) {
                slow.initTransactions();
                slow.beginTransaction();
                send(slow, 2);
                send(plain, 0);
                send(plain, 1);
                Job job = start(broker);
                project.awaitEvidence("stalled", 1);
                staysWithoutWindows();
                project.signal("go");
                project.awaitEvidence("ends", 2);
                staysWithoutWindows();
                slow.commitTransaction();
                Waiting.await().until(() -> counts.size() >= PER_PARTITION / 100 - 1);
                Jobs.cancel(job);
            }
        }
        assertThat(counts).containsOnly(300L);
    }

    private void staysWithoutWindows() {
        Waiting.await().during(Duration.ofMillis(4 * IDLE_MILLIS)).until(counts::isEmpty);
    }

    private Job start(Broker broker) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(KafkaTopics.<String, String, String>source(broker.client(), record -> record.value(), "in")
                        .setPartitionIdleTimeout(IDLE_MILLIS))
                .withTimestamps(Long::parseLong, 0)
                .apply(PythonTransforms.mapUsingPython(project.handler("""
                        import os, time
                        def transform_list(items):
                            print(file=open('$OUT/stalled', 'a'), flush=True)
                            while not os.path.exists('$OUT/go'):
                                time.sleep(0.01)
                            print(end='\\n' * items.count('29990'), file=open('$OUT/ends', 'a'), flush=True)
                            return items
                        """)))
                .setLocalParallelism(1)
                .window(WindowDefinition.tumbling(1000))
                .aggregate(AggregateOperations.counting())
                .map(window -> window.result())
                .writeTo(Jobs.into(counts));
        return Jobs.member().getJet().newJob(pipeline);
    }

    private static void send(KafkaProducer<String, String> producer, int partition) {
        for (int n = 0; n < PER_PARTITION; n++) {
            producer.send(new ProducerRecord<>("in", partition, "", Integer.toString(10 * n)));
        }
        producer.flush();
    }
}
