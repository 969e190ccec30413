package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.metrics.Measurement;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Call-backs on member processes that have the plugin, the records and the library only from the job. */
@Tag("slow")
class PluginIT extends WithProject {
    private static final int ITEMS = 600;
    /** With batches this small, the worker's socket holds further ones during every call-back. */
    private static final int BATCH = 10;

    @TempDir
    private Path directory;

    @Test
    void workersOnEveryMemberReachOnePluginAndTheMapsWhileFurtherBatchesAreInFlight() throws Exception {
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory).start(2)) {
            Job job = submit(cluster);
            job.join();

            Map<Integer, String> results = checkResults(cluster.client());
            assertThat(results.values().stream()
                            .map(result -> result.replaceAll(".*origin=", ""))
                            .distinct())
                    .containsExactlyInAnyOrder("v7 0/2]", "v7 1/2]");
            assertThat(events(cluster)).containsExactly("init", "shutdown after " + ITEMS);
            assertThat(job.getMetrics().get("notes")).map(Measurement::value).containsExactly((long) ITEMS);
        }
    }

    @ParameterizedTest(name = "member {0} dies")
    @ValueSource(ints = {0, 1})
    void aMembersDeathDuringARequestRestartsTheJobWithANewPlugin(int victim) throws Exception {
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory).start(2)) {
            Map<String, String> control = cluster.client().getMap("control");
            control.put("stall", "wanted");
            Job job = submit(cluster);
            project.awaitEvidence("asking", 2);
            Waiting.await().until(() -> control.get("stall").equals("stalling"));

            cluster.member(victim).destroyForcibly().waitFor();
            cluster.awaitSize(1);
            control.remove("stall");
            job.join();

            checkResults(cluster.client());
            assertThat(events(cluster)).filteredOn("init"::equals).hasSize(2);
            assertThat(events(cluster)).endsWith("shutdown after " + ITEMS);
            assertThat(cluster.client().getDistributedObjects())
                    .noneMatch(object -> object.getName().startsWith("jetsnake"));
        }
    }

    private Job submit(Cluster cluster) {
        Map<Integer, String> features = new HashMap<>();
        for (int id = 0; id < ITEMS; id++) {
            features.put(id, "f" + id);
        }
        cluster.client().<Integer, String>getMap("features").putAll(features);
        var config = project.handler("""
                import jetsnake, time
                print(file=open('$OUT/started', 'a'), flush=True)
                while len(open('$OUT/started').readlines()) < 2: time.sleep(0.01)
                context = jetsnake.context()
                origin = f"{context.plugin_settings['model']} {context.worker_index}/{context.worker_count}"
                def transform_list(items):
                    print(file=open('$OUT/asking', 'a'), flush=True)
                    context.ask('stall')
                    ids = [item['id'] for item in items]
                    for _ in ids:
                        context.send('note')
                    return [
                        dict(id=id, feature=feature, answer=context.ask(id), origin=origin)
                        for id, feature in zip(ids, context.lookup('features', ids))
                    ]
                """);
        return cluster.client()
                .getJet()
                .newJob(
                        PluginJobs.scoring(config.setMaxBatchSize(BATCH)),
                        cluster.jobConfig(PluginJobs.class).setStoreMetricsAfterJobCompletion(true));
    }

    private static Map<Integer, String> checkResults(HazelcastInstance client) {
        Map<Integer, String> results = new HashMap<>(client.getMap("results"));
        assertThat(results)
                .hasSize(ITEMS)
                .allSatisfy((id, result) -> assertThat(result)
                        .startsWith("Output[id=%d, feature=f%d, answer=%d,".formatted(id, id, 2 * id)));
        return results;
    }

    private static List<String> events(Cluster cluster) {
        return new ArrayList<>(cluster.client().getList("events"));
    }
}
