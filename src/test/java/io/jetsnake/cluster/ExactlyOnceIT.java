package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshotted aggregate counts every input once while workers and members come and go. */
@Tag("slow")
class ExactlyOnceIT extends WithProject {

    private final long[] counts = new long[ClusterJobs.BUCKETS];
    private final long[] squares = new long[ClusterJobs.BUCKETS];
    private long next;
    private Cluster cluster;

    @ParameterizedTest(name = "shared workers: {0}")
    @ValueSource(booleans = {false, true})
    void survivesAFewFaults(boolean shared, @TempDir Path directory) throws Exception {
        survive(shared ? 6 : 12, shared, new Random(1), directory);
    }

    @Test
    @Tag("soak")
    @Timeout(1800)
    void survivesAHundredKilledWorkers(@TempDir Path directory) throws Exception {
        survive(100, false, new Random(Long.getLong("seed", 2)), directory);
    }

    private void survive(int kills, boolean shared, Random random, Path directory) throws Exception {
        // Slow enough that batches are in flight when a fault strikes.
        var config = project.handler("import time\ndef transform_list(items):\n    time.sleep(0.1)\n    return items");
        if (shared) {
            config.setWorkers(2, 3);
        }
        try (Cluster started = new Cluster(Cluster.Layout.JOB_JAR, directory)) {
            cluster = started.start(3);
            Job job = cluster.client()
                    .getJet()
                    .newJob(
                            ClusterJobs.aggregateJournal(
                                    config.setMaxRetries(kills).setMaxBatchSize(20), "journal", "totals"),
                            cluster.jobConfig(ClusterJobs.class)
                                    .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                    .setSnapshotIntervalMillis(300));

            new Faults(cluster, job, random, this::feed, this::feedUntilItWorks).cause(kills);

            // These reach every bucket after the last fault, so the totals that follow come from the final state.
            feed();
            Waiting.await().untilAsserted(() -> {
                assertThat(job.getStatus()).isNotEqualTo(JobStatus.FAILED);
                assertThat(new HashMap<>(cluster.client().getMap("totals"))).isEqualTo(expected());
            });
        }
    }

    private void feedUntilItWorks() {
        Map<Object, Object> before = new HashMap<>(cluster.client().getMap("totals"));
        feed();
        Waiting.await()
                .until(() -> !before.equals(new HashMap<>(cluster.client().getMap("totals"))));
    }

    private void feed() {
        Map<Long, String> inputs = new HashMap<>();
        for (int i = 0; i < 500; i++, next++) {
            inputs.put(next, Long.toString(next));
            counts[(int) (next % counts.length)]++;
            squares[(int) (next % counts.length)] += next * next;
        }
        cluster.client().<Long, String>getMap("journal").putAll(inputs);
    }

    private Map<Object, Object> expected() {
        Map<Object, Object> totals = new HashMap<>();
        for (int bucket = 0; bucket < counts.length; bucket++) {
            totals.put((long) bucket, counts[bucket] + " " + squares[bucket]);
        }
        return totals;
    }
}
