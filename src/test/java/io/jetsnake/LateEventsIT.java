package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.WindowDefinition;
import io.jetsnake.kafka.KafkaTopics;
import io.jetsnake.support.Broker;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A window count over a backlog in two Kafka partitions, whose source takes a silent partition for idle. */
@Tag("slow")
class LateEventsIT extends WithProject {
    private static final int PER_PARTITION = 15_000;
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);
    private static final String GATE = """
            import os, time
            def wait():
                print('waiting', file=open('$OUT/waiting', 'a'), flush=True)
                while not os.path.exists('$OUT/go'): time.sleep(0.01)
            """;

    private static Broker broker;
    private final List<Long> counts = Jobs.newList();

    @BeforeAll
    static void fillBacklog(@TempDir Path directory) throws Exception {
        broker = new Broker(directory);
        broker.createTopic("events", 2);
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(broker.client())) {
            for (int partition = 0; partition < 2; partition++) {
                for (long second = 0; second < PER_PARTITION; second++) {
                    producer.send(new ProducerRecord<>("events", partition, null, Long.toString(second * 1000)));
                }
                // It closes all windows before its own.
                producer.send(new ProducerRecord<>("events", partition, null, Long.toString(1L << 40)));
            }
        }
    }

    @AfterAll
    static void stopBroker() throws Exception {
        broker.close();
    }

    @Test
    void anImportThatOutlastsTheIdleTimeoutLosesNoEvent() {
        Job job = countWindows(project.handler(GATE + "wait()\n" + Project.ECHO), IDLE_TIMEOUT);
        project.awaitEvidence("waiting", 1);
        long end = System.nanoTime() + IDLE_TIMEOUT.plusSeconds(3).toNanos();
        Waiting.await().until(() -> System.nanoTime() - end > 0);
        project.signal("go");

        Waiting.await().until(() -> counts.size() == PER_PARTITION / 1000);
        Jobs.cancel(job);
        assertThat(counts).containsOnly(2000L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "def transform_list(items):\n    wait()\n    return items",
                "if os.path.exists('crashed'): wait()\ndef transform_list(items):\n    open('crashed', 'w')\n    os._exit(1)",
                "import jetsnake\ndef transform_list(items):\n    raise jetsnake.Retry(after=0.1)"
            })
    void aLongCallASlowReplacementOrAnOutageIsWarnedOf(String handler) {
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            Job job = countWindows(project.handler(GATE + handler).setMaxRetries(1), Duration.ofSeconds(2));

            assertThat(log.await("as late")).contains("WARNING", "held back for 2 s", "setPartitionIdleTimeout");
            Jobs.cancel(job);
        }
    }

    private Job countWindows(PythonServiceConfig config, Duration idleTimeout) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(
                        KafkaTopics.<String, String, String>source(broker.client(), record -> record.value(), "events")
                                .setPartitionIdleTimeout(idleTimeout.toMillis()))
                .withTimestamps(Long::parseLong, 0)
                .setLocalParallelism(1)
                .apply(PythonTransforms.mapUsingPython(config))
                .setLocalParallelism(1)
                .window(WindowDefinition.tumbling(1_000_000))
                .aggregate(AggregateOperations.counting())
                .map(window -> window.result())
                .writeTo(Jobs.into(counts));
        return Jobs.member()
                .getJet()
                .newJob(pipeline, new JobConfig().setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
    }
}
