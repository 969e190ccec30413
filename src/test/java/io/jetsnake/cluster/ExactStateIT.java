package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each key's running total and its sessions are exact while workers and members come and go. */
@Tag("slow")
class ExactStateIT extends WithProject {
    private static final int GAP = 150;

    /** Slow enough that batches are in flight when a fault strikes. */
    private static final String HANDLER = """
            import time

            def transform_list(items, states):
                time.sleep(0.05)
                results = []
                for number, state in zip(items, states):
                    state.value = state.value or {"total": 0, "session": []}
                    state.value["total"] += number
                    state.value["session"].append(number)
                    state.set_timer(number + 150)
                    results.append([f"total {number}={state.value['total']}"])
                return results

            def on_timer(timer, state):
                numbers = state.value["session"]
                if not any(timer.time - 150 < number < timer.time for number in numbers):
                    yield f"session {timer.time}={[number for number in numbers if number < timer.time]}"
                    state.value["session"] = [number for number in numbers if number >= timer.time]
            """;

    private long limit;
    private Cluster cluster;
    private Job job;

    @Test
    void survivesAFewFaults(@TempDir Path directory) throws Exception {
        survive(8, new Random(1), directory);
    }

    @Test
    @Tag("soak")
    @Timeout(1800)
    void survivesAHundredKilledWorkers(@TempDir Path directory) throws Exception {
        survive(100, new Random(Long.getLong("seed", 2)), directory);
    }

    private void survive(int kills, Random random, Path directory) throws Exception {
        PythonServiceConfig config = project.handler(HANDLER)
                .setMaxRetries(kills)
                .setMaxBatchSize(40)
                .setStateCacheSize(3000);
        try (Cluster started = new Cluster(Cluster.Layout.JOB_JAR, directory)) {
            cluster = started.start(3);
            job = cluster.client()
                    .getJet()
                    .newJob(
                            StateJobs.sessions(config, "control", "results"),
                            cluster.jobConfig(StateJobs.class)
                                    .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                    .setSnapshotIntervalMillis(300));

            new Faults(cluster, job, random, this::feed, this::feedUntilItWorks).cause(kills);
            feed();

            Map<Object, Object> expected = expected();
            Waiting.await().untilAsserted(() -> {
                assertThat(resultCount()).isEqualTo(expected.size());
                assertThat(new HashMap<>(cluster.client().getMap("results"))).isEqualTo(expected);
            });
        }
    }

    private void feedUntilItWorks() {
        int before = resultCount();
        feed();
        Waiting.await().until(() -> resultCount() > before);
    }

    private int resultCount() {
        assertThat(job.getStatus()).isNotEqualTo(JobStatus.FAILED);
        return cluster.client().getMap("results").size();
    }

    /** Up to a whole second, since Jet passes on one watermark for each. */
    private void feed() {
        limit += 1000;
        cluster.client().getMap("control").set("limit", limit + 1);
    }

    private Map<Object, Object> expected() {
        Map<Object, Object> expected = new HashMap<>();
        long[] totals = new long[StateJobs.KEYS];
        for (long number = 0; number <= limit; number++) {
            totals[(int) StateJobs.keyOf(number)] += number;
            expected.put("total " + number, Long.toString(totals[(int) StateJobs.keyOf(number)]));
            if (number % 3 == 2 && number + GAP <= limit) {
                expected.put(
                        "session " + (number + GAP),
                        List.of(number - 2, number - 1, number).toString());
            }
        }
        return expected;
    }
}
