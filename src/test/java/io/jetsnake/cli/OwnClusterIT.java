package io.jetsnake.cli;

import static io.jetsnake.support.Shell.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.impl.JetClientInstanceImpl;
import com.hazelcast.jet.impl.SubmitJobParameters;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.ClusterChoice;
import io.jetsnake.client.ClusterClient;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.loader.tools.Library;
import org.springframework.boot.loader.tools.LibraryScope;
import org.springframework.boot.loader.tools.Repackager;

/** A cluster that a team has already: Hazelcast alone on its class path, and configuration files for it and its clients. */
class OwnClusterIT extends WithProject {
    private static final String HAZELCAST = "target/lib/hazelcast.jar";
    private static final String LIBRARY = "target/jetsnake.jar";
    private static final String NAME = UUID.randomUUID().toString();
    private static final List<Integer> PORTS = Ports.free(2);
    private static final int PORT = PORTS.get(0);

    private static Launcher launcher;
    private static Path clientFile;
    private static Process member;
    private static HazelcastInstance client;

    @BeforeAll
    static void startMember(@TempDir Path directory) throws Exception {
        launcher = new Launcher(directory);
        clientFile = clientFile(directory, PORT);
        member = new ProcessBuilder(java(
                        "-Dhazelcast.config=" + memberFile(directory, PORT),
                        "-Djetsnake.local.dirs=" + directory,
                        "-Dhazelcast.metrics.collection.frequency=1",
                        "-javaagent:target/test-tools/jmx_prometheus_javaagent.jar=127.0.0.1:" + PORTS.get(1)
                                + ":config/prometheus.yaml",
                        "-cp",
                        HAZELCAST,
                        "com.hazelcast.core.server.HazelcastMemberStarter"))
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("member.log").toFile())
                .start();
        Waiting.await()
                .until(() -> Files.readString(directory.resolve("member.log")).contains("is STARTED"));
        client = new ClusterClient(new ClusterChoice(List.of(), null, clientFile)).hazelcast();
    }

    @AfterAll
    static void stopMember() throws InterruptedException {
        if (client != null) {
            client.shutdown();
        }
        member.destroyForcibly().waitFor(30, SECONDS);
    }

    @Test
    @Tag("slow")
    void aClientsFileIsReadFromTheFlagOrThePropertyAndAMistakeInItIsNamed() throws Exception {
        assertThat(launcher.run("", "check", "--config", clientFile).output()).contains("127.0.0.1:" + PORT);
        assertThat(launcher.with("JAVA_OPTS", "-Dhazelcast.client.config=" + clientFile)
                        .run("", "cache")
                        .output())
                .contains("127.0.0.1:" + PORT);

        Path broken = Files.writeString(temporary.resolve("broken.yaml"), "hazelcast-client:\n  cluster-nam: dev\n");
        Shell refused = launcher.run("", "jobs", "--config", broken);
        assertThat(refused.err())
                .contains("cannot use the configuration " + broken, "cluster-nam")
                .doesNotContain("\tat ");
        assertThat(refused.code()).isEqualTo(2);
        Files.writeString(broken, "hazelcast-client:\n  password: @s3cret\n");
        assertThat(launcher.run("", "jobs", "--config", broken).err())
                .contains("line 2")
                .doesNotContain("s3cret");
    }

    @Test
    @Tag("slow")
    void aProjectOnTheClassPathIsFoundHoweverTheJarIsSubmitted() throws Exception {
        Path jar = jobJar("Hazelcast.bootstrappedInstance()", "new JobConfig()");
        launcher.run("", "submit", "--config", clientFile, jar, "from submit").output();

        // Hazelcast ships one jar, so a build merges Jetsnake into it.
        Path classes = Files.createDirectory(temporary.resolve("merged"));
        try (JarFile library = new JarFile(LIBRARY)) {
            for (JarEntry entry : library.stream()
                    .filter(each -> each.getName().matches("io/.*[^/]"))
                    .toList()) {
                Files.createDirectories(classes.resolve(entry.getName()).getParent());
                Files.copy(library.getInputStream(entry), classes.resolve(entry.getName()));
            }
        }
        tool("jar", "uf", jar.toString(), "-C", classes.toString(), "io");
        Shell.run(java(
                        "-cp",
                        HAZELCAST
                                + File.pathSeparator
                                + Path.of(picocli.CommandLine.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI()),
                        "com.hazelcast.client.console.HazelcastCommandLine",
                        "-f",
                        clientFile.toString(),
                        "submit",
                        jar.toString(),
                        "from the tool"))
                .output();
        ((JetClientInstanceImpl) client.getJet())
                .submitJobFromJar(SubmitJobParameters.withJarOnClient()
                        .setJarPath(jar)
                        .setJobParameters(List.of("from the member")));
        Waiting.await()
                .until(() -> client.getList("scored")
                        .containsAll(List.of("echo-from submit", "echo-from the tool", "echo-from the member")));
    }

    @Test
    @Tag("slow")
    void aSpringBootJarShipsItsProjectAndTheLibrary() throws Exception {
        Path jar = jobJar(
                "com.hazelcast.client.HazelcastClient.newHazelcastClient()", "PythonJobs.withLibrary(new JobConfig())");
        new Repackager(jar.toFile()).repackage(callback -> {
            for (String library : List.of(HAZELCAST, LIBRARY)) {
                callback.library(new Library(new File(library), LibraryScope.COMPILE));
            }
        });
        Shell.run(java("-Dhazelcast.client.config=" + clientFile, "-jar", jar.toString(), "from Boot"))
                .output();
        assertThat(client.<String>getList("scored")).contains("echo-from Boot");
    }

    @Test
    @Tag("slow")
    void anOlderMemberIsNamedAndWorksWithItsOwnJar() throws Exception {
        int port = Ports.free(1).get(0);
        Launcher older = launcher.with("JETSNAKE_HAZELCAST_JAR", "target/test-tools/hazelcast-5.5.jar");
        Process started = older.start("member", "--config", memberFile(temporary, port));
        try {
            assertThat(started.inputReader().readLine())
                    .isEqualTo("Ready at 127.0.0.1:" + port + " in the cluster '" + NAME + "'");
            Object[] run = {"run", "python-handlers/echo.py", "--config", clientFile(temporary, port)};
            Shell refused = launcher.run("a", run);
            assertThat(refused.err())
                    .contains("runs Hazelcast 5.5.0", "JETSNAKE_HAZELCAST_JAR")
                    .doesNotContain("serialVersionUID");
            assertThat(older.run("a", run).output()).isEqualTo("echo-a\n");
            assertThat(older.run("", "jobs", "--all", "--config", run[3]).output())
                    .contains("COMPLETED");
        } finally {
            started.destroyForcibly().waitFor(30, SECONDS);
        }
    }

    @Test
    void prometheusGetsAStagesMetricsThroughTheJmxExporter() {
        PythonServiceConfig config =
                project.handler("""
                import jetsnake, os
                print(os.getpid(), file=open('$OUT/pid', 'a'), flush=True)
                @jetsnake.per_item
                def transform_list(event):
                    jetsnake.context().gauge('drift').set(0.37)
                    jetsnake.context().histogram('score', [0.5]).observe(0.25)
                    if event:  # Workers would be replaced for as long as none has succeeded.
                        raise ValueError
                """).setUpdatable(true).setVersion("v7").setMaxConsecutiveFailures(Integer.MAX_VALUE);
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.longStream(10, 0))
                .withoutTimestamps()
                .apply(PythonTransforms.tryMapUsingPython(config, String.class))
                .setName("score")
                .setLocalParallelism(1)
                .writeTo(Sinks.noop());
        Job job =
                client.getJet().newJob(pipeline, new JobConfig().addJar(LIBRARY).setName("fraud, \"new\""));
        Waiting.await().until(() -> job.getFuture().getNow(null) == null && job.getStatus() == JobStatus.RUNNING);
        Waiting.await().pollInterval(Duration.ofMillis(500)).untilAsserted(() -> {
            // The source's processors race, so the first workers may get only failing items, and be replaced.
            List<String> pids = project.awaitEvidence("pid", 1);
            String pid = pids.get(pids.size() - 1);
            String page = new String(
                    URI.create("http://127.0.0.1:" + PORTS.get(1) + "/metrics")
                            .toURL()
                            .openStream()
                            .readAllBytes(),
                    UTF_8);
            assertThat(page.lines()
                            .filter(line -> line.startsWith("jetsnake_"))
                            .collect(Collectors.joining("\n", "", "\n")))
                    .containsPattern("jetsnake_drift\\{.*job_name=\"fraud, .*stage=\"score\",version=\"v7\"} 0.37\n")
                    .containsPattern("jetsnake_score_buckets\\{.*le=\"0.5\".*} [1-9]")
                    .containsPattern("jetsnake_pythonFailuresByKind\\{.*kind=\"exception\".*} [1-9]")
                    .containsPattern("jetsnake_pythonWorkerPid\\{.*worker=\"0\"} " + Double.valueOf(pid) + "\n")
                    .contains(
                            "le=\"+Inf\"",
                            "jetsnake_score_sum{",
                            "jetsnake_score_count{",
                            "jetsnake_pythonLatencyMicrosP99{");
        });
        Jobs.cancel(job);
    }

    @Test
    void onWindowsAnEmbeddedMemberSaysWhatItNeeds() throws Exception {
        // A JVM that only claims to be on Windows cannot start the process that makes the class archive.
        Shell refused = launcher.with("JAVA_OPTS", "-Dos.name=Windows -Djetsnake.class.archive=/dev/null/none")
                .run("a", "run", "python-handlers/echo.py");
        assertThat(refused.err()).contains("needs Linux or macOS", "--cluster");
    }

    @Test
    void theJarsCarryTheirLicencesSourcesAndJavadoc() throws IOException {
        Map<String, String> wanted = Map.of(
                "jetsnake", "META-INF/jetsnake/licenses/jgit.txt",
                "jetsnake-cli", "META-INF/jetsnake/NOTICE",
                "jetsnake-sources", "io/jetsnake/PythonTransforms.java",
                "jetsnake-javadoc", "io/jetsnake/PythonTransforms.html");
        for (String name : wanted.keySet()) {
            try (JarFile jar = new JarFile("target/" + name + ".jar")) {
                assertThat(jar.getEntry(wanted.get(name))).as(name).isNotNull();
            }
        }
    }

    /** It scores its argument with the project that it holds. */
    private Path jobJar(String instance, String jobConfig) {
        project.file(
                        "scorer/handler.py",
                        "from words.prefix import PREFIX\n" + Project.ECHO.replace("'echo-'", "PREFIX"))
                .file("scorer/words/prefix.py", "PREFIX = 'echo-'")
                .file("Job.java", """
                        import com.hazelcast.core.Hazelcast;
                        import com.hazelcast.jet.config.JobConfig;
                        import com.hazelcast.jet.pipeline.*;
                        import com.hazelcast.jet.pipeline.test.TestSources;
                        import io.jetsnake.*;
                        public class Job {
                            public static void main(String[] arguments) {
                                var config = new PythonServiceConfig().setBaseDir("classpath:scorer").setHandlerModule("handler");
                                Pipeline pipeline = Pipeline.create();
                                pipeline.readFrom(TestSources.items(arguments[0]))
                                        .apply(PythonTransforms.mapUsingPythonBatch(config))
                                        .writeTo(Sinks.list("scored"));
                                var hazelcast = %s;
                                var job = hazelcast.getJet().newJob(pipeline, %s);
                                if (arguments[0].equals("from Boot")) {
                                    job.join();
                                    hazelcast.shutdown();
                                }
                            }
                        }
                        """.formatted(instance, jobConfig));
        String root = project.root() + "/";
        tool("javac", "-cp", HAZELCAST + File.pathSeparator + LIBRARY, root + "Job.java");
        tool("jar", "cfe", root + "job.jar", "Job", "-C", root, "Job.class", "-C", root, "scorer");
        return Path.of(root + "job.jar");
    }

    private static Path memberFile(Path directory, int port) throws IOException {
        return Files.writeString(directory.resolve("hazelcast.yaml"), """
                hazelcast:
                  cluster-name: "%s"
                  properties:
                    hazelcast.phone.home.enabled: false
                    hazelcast.socket.bind.any: false
                  network:
                    port: {port: %d, auto-increment: false}
                    interfaces: {enabled: true, interfaces: [127.0.0.1]}
                    join:
                      auto-detection: {enabled: false}
                      multicast: {enabled: false}
                  jet: {enabled: true, resource-upload-enabled: true}
                  map:
                    default: {in-memory-format: OBJECT}
                """.formatted(NAME, port));
    }

    /** As an editor on Windows saves it. */
    private static Path clientFile(Path directory, int port) throws IOException {
        return Files.writeString(
                directory.resolve("hazelcast-client.yaml"),
                "\uFEFF" + """
                hazelcast-client:
                  cluster-name: "%s"
                  network:
                    cluster-members: ["127.0.0.1:%d"]
                    auto-detection: {enabled: false}
                  connection-strategy:
                    connection-retry: {cluster-connect-timeout-millis: 60000}
                """.formatted(NAME, port).replace("\n", "\r\n"));
    }

    private static String[] java(String... arguments) {
        return Stream.concat(
                        Stream.of(System.getProperty("java.home") + "/bin/java", "-Xmx256m", "-XX:TieredStopAtLevel=1"),
                        Stream.of(arguments))
                .toArray(String[]::new);
    }
}
