package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceFactoryTest extends WithProject {
    private static final String LOGGING = "import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)\n";

    @Test
    void aStageMixesCallsWithJavaInOrderThroughOnePool() {
        project.file("cleanup.sh", "echo cleaned >> $OUT/end");
        var factory = PythonService.factory(project.handler(LOGGING + Project.ECHO), String.class);

        List<String> results = Jobs.run(
                Jobs.member(),
                Jobs.numbers(2000),
                stage -> stage.mapUsingServiceAsync(
                                factory,
                                100,
                                true,
                                (python, item) -> item.endsWith("0")
                                        ? CompletableFuture.completedFuture("echo-" + item + "!")
                                        : python.callAsync(item).thenApply(result -> result + "!"))
                        .setLocalParallelism(1));

        assertThat(results)
                .isEqualTo(Jobs.numbers(2000).stream()
                        .map(item -> "echo-" + item + "!")
                        .toList());
        assertThat(project.evidence("pids")).hasSize(1).noneMatch(Waiting::isRunning);
        assertThat(project.evidence("end")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 2"})
    void thePoolHasTheLocalParallelismUnlessWorkersAreSetAndReadsMaps(boolean set, int workers) {
        Jobs.member().getMap("served").putAll(Map.of("a", "apple", "b", "banana"));
        var config = project.handler(LOGGING + """
                import jetsnake
                def transform_list(items):
                    return jetsnake.context().lookup('served', items)
                """).addLookupMap("served", String.class);
        var factory = PythonService.factory(set ? config.setWorkers(2, 2) : config, String.class);

        assertThat(Jobs.<String, String>run(
                        Jobs.member(),
                        List.of("a", "b"),
                        stage -> stage.mapUsingService(factory, PythonService::call)
                                .setLocalParallelism(3)))
                .containsExactlyInAnyOrder("apple", "banana");
        assertThat(project.evidence("pids")).hasSize(workers);
    }

    @Test
    void aFailedCallOrImportFailsTheJobWithTheTraceback() {
        assertThat(Jobs.failure(start(project.each("1 / 0")))).contains("ZeroDivisionError", "handler.py");
        assertThat(Jobs.failure(start(project.handler("import no_such_model")))).contains("no_such_model", "on member");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "import time; time.sleep(3600)",
                "def transform_list(items):\n    print(1, file=open('$OUT/called', 'a'), flush=True)\n    __import__('time').sleep(3600)"
            })
    void aCancelEndsAnImportOrACallThatHangs(String code) {
        Job job = start(project.handler(LOGGING + code));
        project.awaitEvidence(code.contains("called") ? "called" : "pids", 1);
        Jobs.cancel(job);
        Waiting.untilEnded(project.evidence("pids"));
    }

    @Test
    void aLightJobThatIsCancelledDuringTheImportLeavesNoProcess() {
        var config = project.handler(LOGGING + "import time; time.sleep(3600)");
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items("a"))
                .mapUsingServiceAsync(
                        PythonService.factory(config.setBaseDir("local:" + project.root()), String.class),
                        PythonService::callAsync)
                .setLocalParallelism(1)
                .writeTo(Sinks.noop());
        Job job = Jobs.member().getJet().newLightJob(pipeline);
        List<String> pids = project.awaitEvidence("pids", 1);
        job.cancel();
        Waiting.untilEnded(pids);
    }

    private static Job start(PythonServiceConfig config) {
        var factory = PythonService.factory(config, String.class);
        return Jobs.<String, String>start(
                Jobs.member(),
                List.of("a"),
                stage -> stage.mapUsingServiceAsync(factory, PythonService::callAsync)
                        .setLocalParallelism(1),
                Jobs.newList(),
                new JobConfig());
    }
}
