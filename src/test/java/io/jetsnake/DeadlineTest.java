package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.numbers;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlineTest extends WithProject {
    private static final Duration SHORT = Duration.ofSeconds(2);

    @ParameterizedTest
    @ValueSource(strings = {"time.sleep(3600)", "ctypes.PyDLL(None).sleep(3600); ctypes.PyDLL(None).sleep(3600)"})
    void aStuckCallIsKilledEvenHoldingTheGilAndReportsWhereItStood(String statement) {
        var config = project.handler("import ctypes, time\ndef stuck():\n    " + statement
                + "\ndef transform_list(items):\n    print('about to hang')\n    stuck()");
        assertThat(failure(config.setCallTimeout(Duration.ofMillis(500)), "a"))
                .contains("did not return within the call timeout of 500 ms", "line 3 in stuck", "about to hang");
    }

    @Test
    @Tag("slow")
    void neitherTheImportNorTimeInTheQueueCountsAgainstACall() {
        var config = project.handler("""
                import time
                time.sleep(2.2)
                def transform_list(items):
                    time.sleep(0.4)
                    return items
                """);
        assertThat(run(config.setCallTimeout(SHORT).setMaxBatchSize(1), numbers(8)))
                .isEqualTo(numbers(8));
    }

    @Test
    void anIdleWorkerOutlivesEveryTimeout() {
        var config = project.each("str(os.getpid())")
                .setCallTimeout(Duration.ofMillis(700))
                .setSetupTimeout(SHORT);
        List<String> pids = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.itemStream(1))
                .withoutTimestamps()
                .map(String::valueOf)
                .apply(PythonTransforms.mapUsingPython(config))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(pids));
        Job job = Jobs.member().getJet().newJob(pipeline);
        Waiting.await().until(() -> pids.size() >= 4 || job.getFuture().isDone());
        Jobs.cancel(job);
        assertThat(pids).containsOnly(pids.get(0));
    }

    @Test
    void aLongCallIsLoggedWithItsStackAndGoesOn() {
        var config = project.handler("""
                import os, time
                def transform_list(items):
                    while not os.path.exists('$OUT/go'): time.sleep(0.01)
                    return items
                """);
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            Job job = Jobs.start(config.setSlowCallWarning(Duration.ofMillis(200)), "a");
            assertThat(log.await("line 3 in transform_list"))
                    .startsWith("WARNING")
                    .contains("has been running for");
            project.signal("go");
            job.join();
        }
    }

    @Test
    void aHungScriptMeetsTheSetupTimeoutOnce() {
        project.file("init.sh", "echo $$ >> $OUT/pids; echo downloading; sleep 3600");
        assertThat(failure(project.handler(Project.ECHO).setSetupTimeout(SHORT), "a"))
                .contains("init.sh did not finish within 2 s", "setSetupTimeout", "downloading");
        assertThat(project.evidence("pids")).hasSize(1).noneMatch(Waiting::isRunning);
    }

    @Test
    void aHungImportMeetsTheSetupTimeoutAndReportsWhereItStood() {
        assertThat(failure(project.handler("import time\ntime.sleep(3600)").setSetupTimeout(SHORT), "a"))
                .contains("importing 'handler' did not finish within 2 s", "line 2 in <module>");
    }

    @Test
    @Tag("slow")
    void hungExitHooksAndAHungCleanupMeetTheCleanupTimeout() {
        project.file("cleanup.sh", "sleep 3600 & echo $! > $OUT/pid; wait");
        var config = project.handler("import atexit, time\natexit.register(time.sleep, 3600)\n" + Project.ECHO);
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(run(config.setCleanupTimeout(Duration.ofSeconds(1)), "a"))
                    .isEqualTo(List.of("echo-a"));
            assertThat(log.await("failed to exit cleanly")).startsWith("WARNING");
            assertThat(log.await("cleanup.sh did not finish within 1 s")).contains("setCleanupTimeout");
        }
        assertThat(project.evidence("pid")).hasSize(1).noneMatch(Waiting::isRunning);
    }
}
