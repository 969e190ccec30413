package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that bring the library in their own jar leave nothing on the member. */
@Tag("slow")
class LeakIT {
    private static final int KINDS = 5;

    @TempDir
    private Path directory;

    @Test
    void afterTwentyJobs() throws Exception {
        check(20, false);
    }

    @Test
    @Tag("soak")
    @Timeout(1800)
    void afterTwoHundredJobs() throws Exception {
        check(200, true);
    }

    private void check(int jobs, boolean patient) throws Exception {
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory)
                .with("-XX:SoftRefLRUPolicyMSPerMB=0")
                .start(1)) {
            // The JDK opens a few descriptors for good when it first uses a socket of a kind.
            runJob(cluster, 0);
            Map<String, Object> before = settledCensus(cluster, false);
            for (int i = 0; i < jobs; i++) {
                runJob(cluster, i % KINDS);
            }
            assertThat(cluster.processes()).isEmpty();
            assertThat(cluster.temporary().toFile().list()).allMatch(name -> name.startsWith("jetsnake-cache-"));
            assertThat(settledCensus(cluster, patient)).isEqualTo(before);
        }
    }

    /**
     * Waits until no job's class loader is left but that of a plain job, and returns the other counts.
     *
     * <p>Three things outside Jetsnake hold a loader for a while: Jet's cooperative threads until their next job, the
     * JDK's serialization cache until its next use, and each of the JDK's process reapers until it has idled a minute.
     */
    private static Map<String, Object> settledCensus(Cluster cluster, boolean outwaitReapers) {
        Map<String, Object> census = Waiting.await()
                .pollInterval(Duration.ofMillis(500))
                .until(
                        () -> {
                            Pipeline plain = Pipeline.create();
                            plain.readFrom(Sources.map("empty"))
                                    .writeTo(Sinks.noop())
                                    .setLocalParallelism(Runtime.getRuntime().availableProcessors());
                            cluster.client().getJet().newJob(plain).join();
                            return cluster.census();
                        },
                        counts -> (Long) counts.get("class loaders")
                                        <= 1 + (outwaitReapers ? 0 : (Long) counts.get("reapers"))
                                && !counts.get("threads").toString().contains("jetsnake")
                                && !Cluster.hasPassingThread(counts));
        return Map.of("threads", census.get("threads"), "descriptors", census.get("descriptors"));
    }

    private void runJob(Cluster cluster, int kind) {
        Project project = new Project(directory).file("cleanup.sh", "true");
        List<String> items = List.of("a");
        switch (kind) {
            case 0 -> Smoke.run(cluster, project.handler(Project.ECHO), items);
            case 1 ->
                assertThat(Jobs.failure(Smoke.submit(cluster, project.each("1 / 0"), items)))
                        .contains("Zero");
            case 2 ->
                assertThat(Jobs.failure(Smoke.submit(cluster, project.each("os.abort()"), items)))
                        .contains("ABRT");
            case 3 -> {
                Job job = Smoke.submit(
                        cluster, project.each("os.system('echo > $OUT/busy') + __import__('time').sleep(3600)"), items);
                project.awaitEvidence("busy", 1);
                Jobs.cancel(job);
            }
            default ->
                Jobs.cancel(Smoke.submit(
                        cluster, project.file("init.sh", "sleep 3600").each("item"), items));
        }
    }
}
