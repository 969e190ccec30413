package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ServiceIT extends WithProject {
    @Test
    void twelveServicesLeaveNothingAndNeitherDoesAKilledJvm() throws Exception {
        openAndClose(12);
    }

    @Test
    @Tag("soak")
    @Timeout(900)
    void twoHundredServicesLeaveNothing() throws Exception {
        openAndClose(200);
    }

    @Test
    void aJobBringsTheFactoryAlongToTwoMembersAndItsFailureIsReadable(@TempDir Path directory) throws Exception {
        var config = project.handler("import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'))\n" + Project.ECHO)
                .setWorkers(1, 1);
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory).start(2)) {
            var jet = cluster.client().getJet();
            jet.newJob(ServiceProgram.echoes(config, Jobs.numbers(500)), cluster.jobConfig(ServiceProgram.class))
                    .join();
            assertThat(cluster.client().getList("results"))
                    .containsExactlyInAnyOrderElementsOf(Jobs.numbers(500).stream()
                            .map(item -> "echo-" + item)
                            .toList());
            assertThat(project.evidence("pids")).hasSize(2);

            for (int failing = 0; failing < 2; failing++) {
                var bad = project.each("str(1 / (__import__('jetsnake').context().worker_index - " + failing + "))")
                        .setWorkers(1, 1);
                assertThat(Jobs.failure(jet.newJob(
                                ServiceProgram.echoes(bad, Jobs.numbers(500)),
                                cluster.jobConfig(ServiceProgram.class))))
                        .contains("ZeroDivisionError");
            }
            assertThat(cluster.processes()).isEmpty();
        }
    }

    private void openAndClose(int services) throws Exception {
        project.handler("""
                import subprocess, time
                def transform_list(items):
                    if items == ['hang']:
                        subprocess.Popen(['sleep', '3600'])
                        print(file=open('$OUT/hanging', 'a'), flush=True)
                        time.sleep(3600)
                    return ['echo-' + item for item in items]
                """);
        Path files = Files.createDirectory(temporary.resolve("tmp"));
        Process jvm = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-Djava.io.tmpdir=" + files,
                        "-cp",
                        System.getProperty("java.class.path"),
                        ServiceProgram.class.getName(),
                        project.root() + "/handler.py",
                        Integer.toString(services))
                .redirectOutput(project.out().resolve("census").toFile())
                .redirectError(project.out().resolve("log").toFile())
                .start();
        try {
            Waiting.await()
                    .atMost(Duration.ofSeconds(90 + 4L * services))
                    .until(() -> !jvm.isAlive() || !project.evidence("hanging").isEmpty());
            List<String> census = project.evidence("census");
            assertThat(census)
                    .as("%s", project.evidence("log"))
                    .hasSize(2)
                    .containsOnly(census.get(0))
                    .allMatch(line -> line.endsWith(" 0 processes, files: []"));

            List<String> processes = jvm.descendants()
                    .map(process -> Long.toString(process.pid()))
                    .toList();
            assertThat(processes).hasSizeGreaterThan(2);
            jvm.destroyForcibly();
            Waiting.untilEnded(processes);
            assertThat(files.toFile().list()).allMatch(name -> name.startsWith("jetsnake-cache-"));
        } finally {
            jvm.destroyForcibly();
        }
    }
}
