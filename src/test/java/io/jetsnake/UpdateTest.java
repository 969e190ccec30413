package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.LiveStage;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpdateTest extends WithProject {
    private static final String VERSION = "jetsnake.context().version";

    @ParameterizedTest(name = "shared workers: {0}")
    @ValueSource(booleans = {false, true})
    void anUpdateTakesOverUnderLoadAndARollbackReturnsOnce(boolean shared) {
        project.file("cleanup.sh", "echo cleaned >> $OUT/cleaned");
        var first = project.handler(LiveStage.answering("\"old\""))
                .setUpdatable(true)
                .setVersion("v1");
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(shared ? first.setWorkers(2, 2) : first))) {
            assertThat(live.answer()).isEqualTo("old");
            List<String> oldWorkers = project.evidence("pids");

            assertThat(live.underLoad(live.stage.update(
                            project.handler(LiveStage.answering(VERSION)).setVersion("v2"))))
                    .isEqualTo("v2");
            assertThat(live.answer()).isEqualTo("v2");
            Waiting.untilEnded(oldWorkers);
            assertThat(project.awaitEvidence("cleaned", 1)).hasSize(1);
            assertThat(project.evidence("closed")).containsExactlyInAnyOrderElementsOf(oldWorkers);
            assertThat(live.stage.versions())
                    .map(version -> version.name() + " " + version.role())
                    .containsExactly("v2 CURRENT", "v1 PREVIOUS");

            assertThat(live.underLoad(live.stage.rollback())).isEqualTo("v1");
            assertThat(live.answer()).isEqualTo("old");
            assertThatThrownBy(live.stage.rollback()::join).hasMessageContaining("no earlier version");
            assertThat(String.join(
                            "",
                            live.texts().stream()
                                    .map(text -> text.endsWith("old") ? "o" : "n")
                                    .toList()))
                    .matches("o+n+o+");
        }
        Waiting.untilEnded(project.evidence("pids"));
    }

    @Test
    @Tag("slow")
    void whatFailsLeavesTheOldVersionRunningAndTellsTheCallerWhy() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable("\"old\"")))) {
            assertThatThrownBy(() -> live.underLoad(live.stage.update(project.handler("import no_such_model"))))
                    .hasCauseInstanceOf(JetException.class)
                    .hasMessageContainingAll("'score'", "no_such_model", "handler.py");
            assertThatThrownBy(() ->
                            live.underLoad(live.stage.update(project.each("str(1 / int(item))"), List.of("1", "0"))))
                    .hasMessageContainingAll("a sample has failed", "ZeroDivisionError");
            assertThatThrownBy(() -> live.underLoad(live.stage.update(project.each("os.abort()"))))
                    .hasMessageContaining("SIGABRT");
            assertThatThrownBy(live.stage.update(project.each("item"), List.of(new Object()))::join)
                    .hasCauseInstanceOf(JetException.class);
            assertThat(live.answer()).isEqualTo("old");
            assertThat(live.texts()).allMatch(text -> text.endsWith("old"));
            assertThat(live.stage.versions()).hasSize(1);
            assertThat(project.evidence("pids")).hasSize(1);
        }
    }

    @Test
    @Tag("slow")
    void aBrokenInstallIsRefused() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable("\"old\"")))) {
            var broken = project.file("requirements.txt", "--no-index\nno-such-package==1")
                    .each("item");
            assertThatThrownBy(() -> live.underLoad(live.stage.update(broken))).hasMessageContaining("no-such-package");
            assertThat(live.answer()).isEqualTo("old");
        }
    }

    @ParameterizedTest(name = "dead letters: {0}")
    @ValueSource(booleans = {false, true})
    void anotherResultTypeIsRefusedWithSamplesOrWithout(boolean tries) {
        var config = updatable("\"old\"");
        try (var live = new LiveStage(
                tries
                        ? PythonTransforms.tryMapUsingPython(config, String.class)
                        : PythonTransforms.mapUsingPython(config, String.class))) {
            var other = project.each("{'score': 0.5}");
            assertThatThrownBy(live.stage.update(other, List.of("1"))::join).hasMessageContaining("is no String");
            assertThatThrownBy(() -> live.underLoad(live.stage.update(other))).hasMessageContaining("is no String");
            assertThat(live.texts()).allMatch(text -> text.endsWith("old"));
        }
    }

    @Test
    void aModelFileAloneCanChangeAndResultsAndMetricsNameTheirVersions() throws IOException {
        Path model = Files.writeString(temporary.resolve("model"), "small");
        var config = updatable("open(\"model\").read() + jetsnake.context().parameters[\"unit\"]")
                .addFile("model", model.toString())
                .setParameter("unit", "!");
        try (var live = new LiveStage(PythonTransforms.tryMapUsingPython(config, String.class))) {
            PythonResult<?, ?> before = (PythonResult<?, ?>) live.send(3).get(0);
            Files.writeString(model, "large");
            String name = live.stage
                    .update(new PythonServiceConfig().addFile("model", model.toString()), List.of("7"))
                    .join();
            PythonResult<?, ?> after = (PythonResult<?, ?>) live.send(2).get(0);

            assertThat(List.of(before.value(), after.value())).isEqualTo(List.of("0 small!", "3 large!"));
            assertThat(after.version()).isEqualTo(name).matches("[0-9a-f]{12}").isNotEqualTo(before.version());
            assertThat(live.awaitVersion(StageVersion.Role.CURRENT, version -> version.items() == 2)
                            .medianCall())
                    .isPositive();
            live.awaitVersion(
                    StageVersion.Role.PREVIOUS,
                    version -> version.items() == 3 && version.name().equals(before.version()));
            Waiting.await()
                    .until(
                            () -> live.job.getMetrics().get("pythonItems").stream()
                                    .filter(items -> items.value() > 0)
                                    .collect(Collectors.toMap(items -> items.tag("version"), Measurement::value)),
                            Map.of(before.version(), 3L, name, 2L)::equals);
            assertThat(live.stage
                            .update(new PythonServiceConfig().addFile("model", model.toString()))
                            .join())
                    .isEqualTo(name);
        }
    }

    @Test
    void theVersionLastsThroughARestartAndASuspensionInWhichARollbackTakesEffect() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable("\"old\"")))) {
            live.underLoad(live.stage.update(project.handler(LiveStage.answering("\"new\""))));
            live.job.restart();
            project.awaitEvidence("pids", 3);
            assertThat(live.answer()).isEqualTo("new");

            live.suspend();
            assertThatThrownBy(
                            () -> live.stage.canary(project.each("item"), 0.5).join())
                    .hasMessageContaining("Resume it first");
            live.stage.rollback().join();
            live.job.resume();
            assertThat(live.answer()).isEqualTo("old");
        }
    }

    @Test
    void updatesTakeTurnsGoOnThroughARestartAndCanBeWithdrawn() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable(VERSION)))) {
            live.answer();
            var stuck = live.stage.update(project.handler(LiveStage.answering(VERSION) + "time.sleep(3600)")
                    .setVersion("stuck"));
            var second = live.stage.update(project.handler(
                            LiveStage.answering(VERSION) + "while not os.path.exists('$OUT/go'): time.sleep(0.01)")
                    .setVersion("second"));
            var third = live.stage.update(new PythonServiceConfig().setVersion("third"));
            String stuckWorker = project.awaitEvidence("pids", 2).get(1);
            live.awaitVersion(
                    StageVersion.Role.PENDING, version -> version.name().equals("stuck"));
            stuck.cancel(false);
            Waiting.untilEnded(List.of(stuckWorker));

            project.awaitEvidence("pids", 3);
            live.job.restart();
            project.awaitEvidence("pids", 5);
            project.signal("go");
            assertThat(live.underLoad(third)).isEqualTo("third");
            assertThat(second.join()).isEqualTo("second");
            assertThat(live.stage.versions()).map(StageVersion::name).containsExactly("third", "second");
        }
    }

    @Test
    void aQueuedUpdateInheritsFromTheOneBeforeIt() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable("0")))) {
            live.answer();
            var code = live.stage.update(project.handler(LiveStage.answering("jetsnake.context().parameters")
                            + "while not os.path.exists('$OUT/go'): time.sleep(0.01)")
                    .setParameter("a", 1));
            var parameter = live.stage.update(new PythonServiceConfig().setParameter("b", 2));
            project.signal("go");
            code.join();
            parameter.join();
            assertThat(live.answer()).isEqualTo("{'a': 1, 'b': 2}");
        }
    }

    @Test
    void aVersionWhoseFirstCallHangsIsTakenBack() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(updatable("0")))) {
            var hanging =
                    project.handler(LiveStage.answering("time.sleep(3600)")).setSlowCallWarning(Duration.ofSeconds(2));
            assertThatThrownBy(() -> live.underLoad(live.stage.update(hanging)))
                    .hasMessageContaining("has not answered its first items within 2 s");
            assertThat(live.answer()).isEqualTo("0");
        }
    }

    @Test
    void aStageIsGivenAPoolWhichIsThenResizedInPlace() {
        try (var live = new LiveStage(
                PythonTransforms.mapUsingPython(updatable("\"same\"").setVersion("v1")))) {
            assertThat(live.underLoad(live.stage.setWorkers(3, 3))).isEqualTo("v1");
            live.awaitVersion(
                    StageVersion.Role.CURRENT, version -> version.metrics().getOrDefault("pythonWorkers", 0L) == 3);
            live.underLoad(live.stage.setWorkers(2, 2));
            Waiting.await()
                    .until(() -> project.evidence("pids").stream()
                                    .filter(Waiting::isRunning)
                                    .count()
                            == 2);
            assertThat(project.evidence("pids")).hasSize(4);

            live.underLoad(live.stage.update(new PythonServiceConfig().setVersion("v2")));
            assertThat(project.evidence("pids")).hasSize(6);
        }
    }

    @Test
    void aStageThatDidNotOptInIgnoresUpdatesAndAnEndedJobSaysSo() {
        var live = new LiveStage(PythonTransforms.tryMapUsingPython(
                project.handler(LiveStage.answering(VERSION)).setVersion("v1"), String.class));
        try (live) {
            assertThatThrownBy(live.stage.update(project.each("item"))::join)
                    .hasMessageContaining("opts in with setUpdatable");
            assertThat(live.send(1)).containsExactly(new PythonResult<>("0", "0 v1", null, "v1"));
        }
        assertThatThrownBy(live.stage.rollback()::join).hasMessageContaining("the job has ended");
    }

    @Test
    void aBatchJobClosesItsHandlersAndKeepsItsMetricsAndItsPlugin() {
        var config = updatable("jetsnake.context().ask(item)").setPlugin(new StoredFormatsTest.Greeter("hello"));
        List<String> results = Jobs.newList();
        Job job = Jobs.start(
                Jobs.member(),
                Jobs.numbers(100),
                Jobs.workers(config, 2),
                results,
                new JobConfig().setStoreMetricsAfterJobCompletion(true));
        job.join();
        assertThat(results)
                .containsExactlyInAnyOrderElementsOf(
                        Jobs.numbers(100).stream().map(item -> item + " hello").toList());
        assertThat(project.evidence("closed")).hasSize(2);
        assertThat(job.getMetrics().get("pythonItems").stream()
                        .mapToLong(Measurement::value)
                        .sum())
                .isEqualTo(100);
        assertThat(Jobs.failure(
                        project.handler(LiveStage.answering("1") + "        raise OSError('disk full')")
                                .setUpdatable(true),
                        "a"))
                .contains("disk full");
        assertThat(Jobs.failure(project.handler("import no_such_model").setUpdatable(true), "a"))
                .contains("Python stage", "no_such_model");
    }

    @Test
    void aMemberWithoutUploadsTakesOnlyProjectsUnderItsRoots() {
        Project outside = new Project(temporary);
        HazelcastInstance member = Jobs.newMember(
                false,
                "jetsnake.project.roots",
                project.root().toString(),
                "jetsnake.local.dirs",
                temporary.resolve("local").toString());
        try {
            project.file("v1/handler.py", Project.ECHO).file("v2/handler.py", Project.ECHO + "# v2");
            Function<Path, PythonServiceConfig> local = path ->
                    new PythonServiceConfig().setBaseDir("local:" + path).setHandlerModule("handler");
            Pipeline pipeline = Pipeline.create();
            pipeline.readFrom(Jobs.from(List.of("a")))
                    .withoutTimestamps()
                    .apply(PythonTransforms.mapUsingPython(
                            local.apply(project.root().resolve("v1")).setUpdatable(true)))
                    .setName("score")
                    .setLocalParallelism(1)
                    .writeTo(Sinks.noop());
            RunningStage stage = RunningStage.of(member, member.getJet().newJob(pipeline), "score");

            assertThatThrownBy(stage.update(outside.handler(Project.ECHO))::join)
                    .hasMessageContaining("may not bring its own project");
            assertThatThrownBy(stage.update(local.apply(outside.root()))::join)
                    .hasMessageContaining("no project under the roots");
            assertThatThrownBy(stage.update(new PythonServiceConfig().setEnv("PYTHONSTARTUP", "x"))::join)
                    .hasMessageContaining("may not set environment variables");
            assertThat(stage.update(local.apply(project.root().resolve("v2"))).join())
                    .isNotEqualTo(stage.versions().get(1).name());
        } finally {
            member.getLifecycleService().terminate();
        }
    }

    private PythonServiceConfig updatable(String expression) {
        return project.handler(LiveStage.answering(expression)).setUpdatable(true);
    }
}
