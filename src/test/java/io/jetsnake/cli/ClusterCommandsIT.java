package io.jetsnake.cli;

import static io.jetsnake.support.Shell.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.Functions;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.ClusterChoice;
import io.jetsnake.client.ClusterClient;
import io.jetsnake.client.records.Json;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher against two members that it has started itself. */
class ClusterCommandsIT extends WithProject {
    private static final String NAME = UUID.randomUUID().toString();
    private static final List<Integer> PORTS = Ports.free(2);
    private static final List<String> ADDRESSES =
            PORTS.stream().map(port -> "127.0.0.1:" + port).toList();
    private static final List<Process> MEMBERS = new ArrayList<>();

    private static Launcher launcher;
    private static HazelcastInstance client;

    @BeforeAll
    static void startMembers(@TempDir Path directory) throws Exception {
        launcher = new Launcher(directory);
        for (int port : PORTS) {
            MEMBERS.add(launcher.start(
                    "member",
                    "--port",
                    port,
                    "--cluster-name",
                    NAME,
                    "--join",
                    String.join(",", ADDRESSES),
                    "--journal",
                    "orders",
                    "--journal",
                    "prices",
                    "--journal",
                    "watched",
                    "--journal",
                    "visits"));
            assertThat(MEMBERS.get(MEMBERS.size() - 1).inputReader().readLine())
                    .startsWith("Ready at 127.0.0.1:" + port);
        }
        client = new ClusterClient(new ClusterChoice(ADDRESSES, NAME, null)).hazelcast();
    }

    @AfterAll
    static void stopMembers() throws InterruptedException {
        if (client != null) {
            client.shutdown();
        }
        for (Process member : MEMBERS) {
            member.destroyForcibly().waitFor(30, SECONDS);
        }
    }

    @Test
    void runStreamsThroughBothMembersInOrderAndLeavesNothing() throws Exception {
        project.each("{'n': item, 'in': os.getcwd()}");
        List<String> numbers = Jobs.numbers(20_000);
        List<String> lines = jetsnake(
                        String.join("\n", numbers), "run", project.root(), "--format", "jsonl", "--parallelism", 2)
                .output()
                .lines()
                .toList();
        assertThat(lines.stream().map(line -> line.split("[:,]")[1]).toList().equals(numbers))
                .isTrue();
        assertThat(lines.stream().map(line -> line.split(",")[1]).distinct()).hasSize(2);
        assertThat(client.getDistributedObjects())
                .noneMatch(object -> object.getName().startsWith("jetsnake"));
    }

    @Test
    void checkReportsEachMemberAndABrokenProject() throws Exception {
        project.handler("import no_such_library");
        Shell run = jetsnake("", "check", project.root());
        assertThat(run.out()).contains(ADDRESSES);
        assertThat(run.err()).contains("No module named 'no_such_library'");
        assertThat(run.code()).isEqualTo(1);
    }

    @Test
    @Tag("slow")
    void aDetachedJobIsShadowedCanariedPromotedResizedAndRolledBack() throws Exception {
        project.each("item + 1");
        jetsnake(
                        "",
                        "run",
                        project.root(),
                        "--from-map",
                        "prices",
                        "--to-map",
                        "scored",
                        "--detach",
                        "--name",
                        "scoring",
                        "--updatable",
                        "--version-name",
                        "v1")
                .output();
        Path samples = Files.writeString(temporary.resolve("samples.jsonl"), "1\r\n0\r\n");
        project.each("100 // item");
        Shell refused = jetsnake("", "update", "scoring", project.root(), "--input", samples);
        assertThat(refused.err()).contains("a sample has failed", "ZeroDivisionError");
        assertThat(refused.code()).isEqualTo(1);

        assertThat(jetsnake("", "update", "scoring", project.root(), "--shadow", "--version-name", "v2")
                        .output())
                .isEqualTo("v2\n");
        client.getMap("prices").put("a", 4);
        Waiting.await()
                .untilAsserted(
                        () -> assertThat(jetsnake("", "versions", "scoring").output())
                                .contains("v2 differs on 1 of 1 items (100%)", "current: 5", "shadow:  25"));
        jetsnake("", "update", "scoring", project.root(), "--canary", "10%", "--version-name", "v3")
                .output();
        assertThat(jetsnake("", "jobs").output()).contains("v1, v3 (canary 10%)");
        assertThat(jetsnake("", "promote", "scoring", "--stage", "python").output())
                .isEqualTo("v3\n");
        assertThat(jetsnake("", "update", "scoring", "--workers", "2").output()).isEqualTo("v3\n");
        client.getMap("prices").put("b", 4);
        Waiting.await()
                .until(() -> Long.valueOf(25).equals(client.getMap("scored").get("b")));
        assertThat(jetsnake("", "rollback", "scoring").output()).isEqualTo("v1\n");
        assertThat(client.getMap("scored").get("a")).isEqualTo(5L);
        Jobs.cancel(client.getJet().getJob("scoring"));
    }

    @Test
    @Tag("slow")
    void aDetachedJobRunsBetweenMapsIsListedAndCanBeCancelled() throws Exception {
        project.each("100 // item");
        assertThat(jetsnake("", "run", project.root(), "--from-map", "plain", "--to-map", "results", "--detach")
                        .err())
                .contains("has no event journal", "jetsnake member --journal plain");

        String id = jetsnake(
                        "",
                        "run",
                        project.root(),
                        "--from-map",
                        "orders",
                        "--to-map",
                        "results",
                        "--error-map",
                        "errors",
                        "--detach")
                .output()
                .strip();
        client.getMap("orders").putAll(Map.of("a", 4, "b", 0));
        Waiting.await().untilAsserted(() -> {
            assertThat(client.getMap("results").get("a")).isEqualTo(25L);
            assertThat(client.<String, String>getMap("errors").get("b")).contains("ZeroDivisionError");
        });
        assertThat(client.getJet().getJob("orders-to-results").getConfig().getProcessingGuarantee())
                .isEqualTo(ProcessingGuarantee.EXACTLY_ONCE);
        Waiting.await()
                .untilAsserted(() -> assertThat(jetsnake("", "jobs").output())
                        .containsPattern(id + " +orders-to-results +RUNNING +python +2 +0 +0% +[12]\\.0 +0"));

        jetsnake("", "cancel", "orders-to-results").output();
        assertThat(client.getJet().getJob("orders-to-results").isUserCancelled())
                .isTrue();
        assertThat(jetsnake("", "cancel", id).code()).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void aDetachedJobIsReplacedStoppedAndStartedFresh() throws Exception {
        project.each("item + 1");
        visits().output();
        client.getMap("visits").put("a", 1);
        awaitVisits(Map.of("a", 2L));

        project.each("item + 10");
        assertThat(visits().err()).contains("--replace");
        assertThat(visits("--replace").err()).contains("goes on from its checkpoint");
        client.getMap("visits").put("b", 1);
        awaitVisits(Map.of("a", 2L, "b", 11L));

        assertThat(jetsnake("", "stop", "visits-to-counts").output()).contains("checkpoint");
        visits("--fresh").output();
        awaitVisits(Map.of("a", 11L, "b", 11L));
        jetsnake("", "cancel", "visits-to-counts").output();
    }

    private Shell visits(String... flags) throws Exception {
        Stream<Object> run = Stream.of("run", project.root(), "--from-map=visits", "--to-map=counts", "--detach");
        return jetsnake("", Stream.concat(run, Stream.of(flags)).toArray());
    }

    private static void awaitVisits(Map<String, Long> counts) {
        Waiting.await()
                .untilAsserted(
                        () -> assertThat(Map.copyOf(client.getMap("counts"))).isEqualTo(counts));
    }

    @Test
    @Tag("slow")
    void aJobIsWatchedFromItsSetUpToItsFailure() throws Exception {
        PythonServiceConfig config = project.file("init.sh", "echo fetching; until [ -e $OUT/go ]; do sleep 0.1; done")
                .handler("""
                def score(n):
                    print('scoring', n)
                    __import__('time').sleep(0.01)
                    return 100 // n
                def transform_list(items):
                    return [str(score(int(item))) for item in items]
                """);
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.<String, String>mapJournal("watched", JournalInitialPosition.START_FROM_OLDEST))
                .withoutTimestamps()
                .map(Functions.entryValue())
                .apply(PythonTransforms.mapUsingPython(config))
                .setName("score")
                .setLocalParallelism(1)
                .writeTo(Sinks.noop());
        Job job = client.getJet().newJob(pipeline, new JobConfig().setName("watched"));
        Process follower =
                launcher.start("logs", "-f", "watched", "--cluster", ADDRESSES.get(0), "--cluster-name", NAME);
        try {
            Waiting.await()
                    .untilAsserted(() -> assertThat(jetsnake("", "jobs").output())
                            .containsPattern(
                                    "score on " + ADDRESSES.get(1) + " is running init.sh for \\d+ s: fetching"));
            project.signal("go");
            Waiting.await().until(() -> job.getStatus() == JobStatus.RUNNING);

            assertThat(jetsnake("", "stacks", "watched").output())
                    .contains(ADDRESSES)
                    .contains("worker 0, pid", "waiting for input");
            Process profile = launcher.start(
                    "profile", "watched", "--for", "2s", "--cluster", ADDRESSES.get(0), "--cluster-name", NAME);
            Waiting.await().until(() -> {
                client.getMap("watched").set(UUID.randomUUID().toString(), "5");
                return !profile.isAlive();
            });
            assertThat(profile.getInputStream())
                    .asString(UTF_8)
                    .contains("score (handler.py:1)")
                    .doesNotContain("BufferedReader");

            client.getMap("watched").set("bad", "0");
            List<String> followed = CompletableFuture.supplyAsync(
                            () -> follower.inputReader().lines().toList())
                    .get(3, TimeUnit.MINUTES);
            assertThat(followed)
                    .filteredOn(line -> line.endsWith("score [init.sh] fetching"))
                    .hasSize(2);
            assertThat(followed)
                    .filteredOn(line -> line.endsWith("score [worker 0] scoring 0"))
                    .hasSize(1);
        } finally {
            follower.destroyForcibly();
        }
        JsonNode jobs =
                Json.MAPPER.readTree(jetsnake("", "jobs", "--all", "--json").output());
        JsonNode last = jobs.get(jobs.size() - 1);
        assertThat(last.get("status").asText()).isEqualTo("FAILED");
        assertThat(last.get("note").asText())
                .startsWith("Python stage 'score'")
                .contains("ZeroDivisionError")
                .doesNotContain("\tat ");
        assertThat(Instant.parse(last.get("ended").asText()))
                .isAfter(Instant.parse(last.get("submitted").asText()));
    }

    @Test
    @Tag("slow")
    void submitRunsAJavaJobOnTheClusterOrEmbedded() throws Exception {
        project.file(
                        "Suffix.java",
                        "public class Suffix { public static String add(String text) { return text + \"!\"; } }")
                .file("Job.java", """
                        import com.hazelcast.core.Hazelcast;
                        import com.hazelcast.jet.pipeline.*;
                        import com.hazelcast.jet.pipeline.test.TestSources;
                        import io.jetsnake.*;
                        public class Job {
                            public static void main(String[] arguments) {
                                var config = new io.jetsnake.PythonServiceConfig().setHandlerFile("python-handlers/echo.py");
                                Pipeline pipeline = Pipeline.create();
                                pipeline.readFrom(TestSources.items(arguments[0]))
                                        .apply(io.jetsnake.PythonTransforms.mapUsingPythonBatch(config))
                                        .map(Suffix::add)
                                        .writeTo(Sinks.list("submitted"));
                                var hazelcast = Hazelcast.bootstrappedInstance();
                                hazelcast.getJet().newJob(pipeline).join();
                                System.out.println(hazelcast.getList("submitted").get(0));
                            }
                        }
                        """);
        String root = project.root() + "/";
        tool("javac", "-cp", System.getProperty("java.class.path"), root + "Job.java", root + "Suffix.java");
        tool("jar", "cfe", root + "job.jar", "Job", "-C", root, "Job.class");
        tool("jar", "cf", root + "lib.jar", "-C", root, "Suffix.class");

        assertThat(jetsnake("", "submit", root + "job.jar", "--jars", root + "lib.jar", "--size=1")
                        .output())
                .isEqualTo("echo---size=1!\n");
        assertThat(client.getList("submitted")).hasSize(1);
        assertThat(launcher.run("", "submit", root + "job.jar", "--jars", root + "lib.jar", "b")
                        .output())
                .isEqualTo("echo-b!\n");

        Pipeline endless = Pipeline.create();
        endless.readFrom(TestSources.itemStream(1)).withoutTimestamps().writeTo(Sinks.noop());
        Job running = client.getJet().newJob(endless, new JobConfig().setName("taken"));
        Shell second = jetsnake("", "submit", root + "job.jar", "--jars", root + "lib.jar", "--name", "taken", "c");
        Jobs.cancel(running);
        assertThat(second.code()).isEqualTo(1);
        assertThat(second.err())
                .contains("already has an active job", "jetsnake cancel")
                .doesNotContain("\tat ");
    }

    @Test
    void aMemberWithoutUploadsSaysSoAndRunsLocalProjects() throws Exception {
        project.handler(Project.ECHO);
        int port = Ports.free(1).get(0);
        Process member = launcher.start(
                "member",
                "--port",
                port,
                "--cluster-name",
                "locked-" + NAME,
                "--no-uploads",
                "--property",
                "jetsnake.project.roots=" + project.root());
        try {
            assertThat(member.inputReader().readLine()).startsWith("Ready");
            Shell run = launcher.run(
                    "",
                    "check",
                    "local:" + project.root(),
                    "--cluster",
                    "127.0.0.1:" + port,
                    "--cluster-name",
                    "locked-" + NAME);
            assertThat(run.output()).containsPattern("Uploads +off").contains("is built and imported");
        } finally {
            member.destroyForcibly().waitFor(30, SECONDS);
        }
    }

    private static Shell jetsnake(String input, Object... arguments) throws Exception {
        return launcher.run(
                input,
                Stream.concat(Stream.of(arguments), Stream.of("--cluster", ADDRESSES.get(0), "--cluster-name", NAME))
                        .toArray());
    }
}
