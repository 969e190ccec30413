package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.impl.JobRepository;
import io.jetsnake.RunningStage;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Updates from a client, on members in their own JVMs that get the library with the job. */
@Tag("slow")
class UpdateIT extends WithProject {
    /** Answers with the item, how many its key has had, and the version. */
    private static final String COUNTING = """
            import jetsnake, os, time
            @jetsnake.per_item
            def transform_list(item, state=None):
                if state is not None:
                    state.value = %s
                return f'{item} {state and %s} {jetsnake.context().version}'
            """;

    private Cluster cluster;
    private Job job;
    private long sent;

    @Test
    void aSlowImportWithANewDependencyLosesNothingOnThreeMembersOfWhichOneDiesAndOneJoins(@TempDir Path directory)
            throws Exception {
        try (Cluster started = new Cluster(Cluster.Layout.JOB_JAR, directory)) {
            RunningStage stage =
                    start(started.start(3), true, COUNTING.formatted("(state.value or 0) + 1", "state.value"));
            project.file("wheels/" + Wheels.fileName("model", "1"), Wheels.of("model", "1", "new"))
                    .file("requirements.txt", "model");
            String later = COUNTING.formatted("[(state.value or [0])[0] + 1]", "state.value[0]") + """
                    import model
                    STATE_VERSION = 1
                    def migrate(value, version):
                        return [value]
                    print(file=open('$OUT/importing', 'a'), flush=True)
                    """;
            feedUntil(stage.update(project.handler(later + "time.sleep(10)")
                    .setWheelDir("wheels")
                    .setVersion("v2"))::isDone);
            assertThat(nextVersion()).isEqualTo("v2");

            var interrupted =
                    stage.update(project.handler(later + "while not os.path.exists('$OUT/go'): time.sleep(0.01)")
                            .setVersion("v3"));
            feedUntil(() -> project.evidence("importing").size() >= 12);
            cluster.member(0).destroyForcibly().waitFor();
            cluster.awaitSize(2);
            project.signal("go");
            feedUntil(interrupted::isDone);
            assertThat(interrupted.join()).isEqualTo("v3");

            cluster.addMember();
            feedUntil(() -> cluster.member(3).descendants().count() > 2
                    && cluster.workers().size() == 6);
            assertThat(nextVersion()).isEqualTo("v3");
            Waiting.await().untilAsserted(() -> {
                List<String[]> results = cluster.client().<String, String>getMap("counts").values().stream()
                        .map(result -> result.split(" "))
                        .toList();
                assertThat(results).hasSize((int) sent).allMatch(parts -> parts[0].equals("1"));
                assertThat(results.stream()
                                .collect(Collectors.groupingBy(
                                        parts -> Long.parseLong(parts[1]) % ClusterJobs.BUCKETS,
                                        Collectors.summarizingLong(parts -> Long.parseLong(parts[2]))))
                                .values())
                        .allMatch(counts -> counts.getMax() == counts.getCount());
            });
        }
    }

    @Test
    void tenUpdatesLeaveNothing(@TempDir Path directory) throws Exception {
        updateAgainAndAgain(10, directory);
    }

    @Test
    @Tag("soak")
    @Timeout(1800)
    void aHundredUpdatesLeaveNothing(@TempDir Path directory) throws Exception {
        updateAgainAndAgain(100, directory);
    }

    /** Each version has 2 MB that do not compress, so the heap would show any that stayed. */
    private void updateAgainAndAgain(int updates, Path directory) throws Exception {
        try (Cluster started = new Cluster(Cluster.Layout.JOB_JAR, directory)) {
            RunningStage stage = start(started.start(1), false, COUNTING.formatted("0", "0"));
            Random random = new Random(1);
            IntConsumer update = number -> {
                byte[] model = new byte[2 << 20];
                random.nextBytes(model);
                var change = stage.update(
                        project.file("model", model).module("handler").setVersion("v" + number), List.of("1"));
                feedUntil(change::isDone);
                assertThat(change.join()).isEqualTo("v" + number).isEqualTo(nextVersion());
            };
            IntStream.range(0, 2).forEach(update); // From here on, there are a current and a previous version.
            Map<String, Object> before = Waiting.await()
                    .pollInterval(Duration.ofMillis(500))
                    .during(Duration.ofSeconds(3))
                    .until(
                            this::census,
                            counts -> counts.get("processes").equals(2) && !Cluster.hasPassingThread(counts));
            long heap = cluster.usedHeap();
            IntStream.range(2, 2 + updates).forEach(update);
            Waiting.await()
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(census()).isEqualTo(before));
            assertThat(cluster.usedHeap()).isLessThan(heap + (12 << 20));

            Jobs.cancel(job);
            Waiting.await()
                    .until(() -> cluster.client().getDistributedObjects().stream()
                            .noneMatch(object -> object.getName().contains(job.getIdString())));
            assertThat(cluster.processes()).isEmpty();
        }
    }

    private Map<String, Object> census() throws Exception {
        Map<String, Object> jvm = cluster.census();
        try (Stream<Path> files = Files.list(cluster.temporary())) {
            return Map.of(
                    "processes",
                    cluster.processes().size(),
                    "threads",
                    jvm.get("threads").toString().replaceAll("@v\\d+", ""),
                    "descriptors",
                    jvm.get("descriptors"),
                    "directories",
                    files.count(),
                    "objects",
                    cluster.client().getDistributedObjects().size(),
                    "resources",
                    cluster.client()
                            .getMap(JobRepository.jobResourcesMapName(job.getId()))
                            .size());
        }
    }

    private RunningStage start(Cluster started, boolean stateful, String handler) {
        cluster = started;
        job = cluster.client()
                .getJet()
                .newJob(
                        ClusterJobs.countResults(
                                project.handler(handler).setUpdatable(true).setVersion("first"),
                                stateful,
                                "journal",
                                "counts"),
                        cluster.jobConfig(ClusterJobs.class)
                                .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                .setSnapshotIntervalMillis(500));
        assertThat(nextVersion()).isEqualTo("first");
        return RunningStage.of(cluster.client(), job, "score");
    }

    private void feedUntil(BooleanSupplier condition) {
        Waiting.await().atMost(Duration.ofMinutes(4)).until(() -> {
            feed();
            return job.getFuture().getNow(null) == null && condition.getAsBoolean();
        });
    }

    private String nextVersion() {
        String item = feed();
        return Waiting.await()
                .until(
                        () -> job.getFuture().getNow(null) == null
                                ? cluster.client()
                                        .<String, String>getMap("counts")
                                        .get(item)
                                : null,
                        Objects::nonNull)
                .split(" ")[3];
    }

    /** A put that a member's death makes the client repeat would be in the journal twice. */
    private String feed() {
        cluster.client().getMap("journal").putIfAbsent(sent, Long.toString(sent));
        return Long.toString(sent++);
    }
}
