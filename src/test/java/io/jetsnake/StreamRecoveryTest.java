package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapStatefulUsingPython;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.RestartableException;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.JobWatch;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.LiveStage;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithOwnMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@link PythonJobs#newJob} and a processing guarantee do for a stream that has no other settings. */
class StreamRecoveryTest extends WithOwnMember {
    private static final String COUNT = """
            import os
            def transform_list(items, states):
                for item, state in zip(items, states):
                    if os.path.exists('$OUT/' + item):
                        exec(open('$OUT/' + item).read())
                    state.value = (state.value or 0) + 1
                    yield state.value
            """;
    private static final String CRASH_ONCE = "os.remove('$OUT/b'); os.kill(os.getpid(), 9)";

    private final List<String> input = new CopyOnWriteArrayList<>();
    private final List<Object> results = Jobs.newList();

    @Test
    void aStreamGetsExactlyOnceAndIsSuspendedWithItsStateByAnException() throws IOException {
        Job job = PythonJobs.newJob(member(), counting(), new JobConfig().setSnapshotIntervalMillis(600_000));
        send("a");
        JobLifecycle.restart(member(), job);
        Path fault = on("b", "raise ConnectionError('the database is away')");
        input.add("b");
        assertThat(suspensionOf(job)).contains("the database is away");

        Files.delete(fault);
        job.resume();
        Waiting.await().until(() -> results.size() == 2);
        assertThat(results).containsExactly(1, 2);
        assertThat(job.getConfig().getProcessingGuarantee()).isEqualTo(ProcessingGuarantee.EXACTLY_ONCE);
    }

    @Test
    void aBatchKeepsJetsSettingsAndAMemberWithoutUploadsRunsItsOwnLibrary() throws IOException {
        startMember(false, "jetsnake.project.roots", temporary.toString());
        Path handler = Files.writeString(temporary.resolve("failing.py"), "def transform_list(items): 1 / 0");
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items("a"))
                .apply(PythonTransforms.mapUsingPythonBatch(
                        new PythonServiceConfig().setHandlerFile("local:" + handler)))
                .writeTo(Sinks.noop());
        assertThat(Jobs.failure(PythonJobs.newJob(member(), pipeline))).contains("ZeroDivisionError");
    }

    @Test
    void aLostWorkerIsReplacedInAPlainJobWithAGuaranteeToo() throws IOException {
        on("b", CRASH_ONCE);
        member().getJet().newJob(counting(), new JobConfig().setProcessingGuarantee(ProcessingGuarantee.AT_LEAST_ONCE));
        send("a", "b", "c");
        assertThat(results).containsExactly(1, 2, 3);
    }

    @Test
    void aGoodItemIsNoDeadLetterBecauseItsWorkerWasKilled() throws IOException {
        on("b", CRASH_ONCE);
        on("c", "os.abort()");
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Jobs.from(input))
                .withoutTimestamps()
                .apply(PythonTransforms.<String, Integer>tryMapStatefulUsingPython(
                        item -> "", project.handler(COUNT), Integer.class))
                .setLocalParallelism(1)
                .map(LiveStage::text)
                .writeTo(Jobs.into(results));
        PythonJobs.newJob(member(), pipeline);
        send("a", "b", "c", "d");
        assertThat(results).containsExactly("1", "2", "c failed", "3");
    }

    @Test
    @Tag("slow")
    void aWorkerThatKeepsCrashingSuspendsTheJob() throws IOException {
        on("a", "os.abort()");
        input.add("a");
        assertThat(suspensionOf(PythonJobs.newJob(member(), counting())))
                .contains("giving up after 8 retries", "SIGABRT");
    }

    @Test
    @Tag("slow")
    void aJobThatKeepsRestartingIsSuspendedWithTheCauseWhateverItsSettings() {
        Pipeline pipeline = counting();
        pipeline.readFrom(SourceBuilder.stream("full", context -> "")
                        .fillBufferFn((unused, buffer) -> {
                            throw new RestartableException(new IOException("No space left on device"));
                        })
                        .build())
                .withoutTimestamps()
                .writeTo(Sinks.noop());
        Job job = member().getJet()
                .newJob(pipeline, new JobConfig().setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
        Waiting.await()
                .untilAsserted(() -> assertThat(
                                new JobWatch(member(), job).recentFault().orElse(""))
                        .contains("The job restarts from its last snapshot: No space left on device"));
        assertThat(suspensionOf(job)).contains("giving up after 5 restarts in a row: No space left on device");
    }

    @Test
    void aJobWhoseDataIsPartlyLostGoesOnOnlyByForce() {
        Job job = PythonJobs.newJob(member(), counting());
        send("a");
        JobLifecycle.suspend(job);
        JobStorage.mapOf(member(), job.getId(), "jetsnake.1").delete("jetsnake.partition.1.0");
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> JobLifecycle.resume(member(), job, false))
                    .hasMessageContainingAll("lost a part of the job's data", "--force");
        }
        JobLifecycle.resume(member(), job, true);
        send("b");
        assertThat(results).containsExactly(1, 2);
    }

    @Test
    void aStageFromALaterReleaseIsRefused() throws IOException {
        assertThat(Path.of("pom.xml"))
                .content()
                .contains("<artifactId>jetsnake</artifactId>\n  <version>" + LibraryVersion.CURRENT + "<");
        assertThatThrownBy(() -> StageSettings.fromStored(StageSettings.DEFAULTS
                        .with(Setting.LIBRARY_VERSION, "0.10.0")
                        .toStored()))
                .hasMessageContaining("0.10.0, from a later Jetsnake");
    }

    private Pipeline counting() {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Jobs.from(input))
                .withoutTimestamps()
                .apply(mapStatefulUsingPython(item -> "", project.handler(COUNT), Integer.class))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(results));
        return pipeline;
    }

    /** Has the handler run the code before that item. */
    private Path on(String item, String code) throws IOException {
        Path file = project.out().resolve(item);
        return Files.writeString(file, code.replace("$OUT", file.getParent().toString()));
    }

    private void send(String... items) {
        input.addAll(List.of(items));
        Waiting.await().until(() -> results.size() >= input.size());
    }

    private static String suspensionOf(Job job) {
        return Waiting.await()
                .until(() -> JobLifecycle.suspendingFailureOf(job), Optional::isPresent)
                .orElseThrow();
    }
}
