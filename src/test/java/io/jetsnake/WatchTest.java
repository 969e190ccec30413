package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.client.JobLog;
import io.jetsnake.client.JobWatch;
import io.jetsnake.client.Resources;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client can see of a running job. */
class WatchTest extends WithProject {
    /** It keeps the GIL for longer than Python's switch interval, so that other threads are sure of their turn. */
    private static final String BUSY = """
            import os, threading, time
            print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
            def crunch():
                return sum(n * n for n in range(2_000_000))
            def transform_list(items):
                print(os.getpid(), file=open('$OUT/calls', 'a'), flush=True)
                while not os.path.exists('$OUT/go'):
                    crunch()
                return items
            """;

    @AutoClose
    private final Resources resources = new Resources();

    @Test
    void theLogHasWhatScriptsPrintAndHandlersLogOnceEachAndOutlastsAFailure() {
        Job job = Jobs.start(
                project.file("init.sh", "echo from https://me:s3cret@example.invalid")
                        .handler("""
                        import logging
                        def transform_list(items):
                            print('zwölf \\x1b[2J')
                            logging.error('two\\nlines')
                            raise ValueError
                        """),
                "a");
        Jobs.failure(job);
        JobLog log = new JobLog(Jobs.member(), job);
        List<JobLog.Line> lines = new ArrayList<>();
        Waiting.await().until(() -> lines.addAll(log.read()) && lines.size() >= 3);
        assertThat(lines)
                .map(line -> line.toString().split(" ", 4)[3])
                .containsExactly(
                        "mapUsingPythonBatch [init.sh] from https://****@example.invalid",
                        "mapUsingPythonBatch [worker 0] zwölf ?[2J",
                        "mapUsingPythonBatch [worker 0] ERROR root: two\nlines");
        assertThat(log.read()).isEmpty();
    }

    @Test
    void aFloodKeepsItsLastLinesAndSaysHowManyAreMissing() {
        int count = 100_000;
        Job job = Jobs.start(project.handler("""
                import time
                def transform_list(items):
                    for n in range(100_000):
                        print(f'{n:0200}')
                        n % 10_000 or time.sleep(0.5)
                    return items
                """), "a");
        job.join();
        List<JobLog.Line> lines = Waiting.await()
                .until(
                        () -> new JobLog(Jobs.member(), job).read(),
                        read -> !read.isEmpty()
                                && read.get(read.size() - 1).text().endsWith("99999"));
        long next = 0;
        for (JobLog.Line line : lines) {
            if (line.process().equals("jetsnake")) {
                next += Long.parseLong(line.text().split(" ")[0]);
            } else {
                assertThat(Long.parseLong(line.text())).isEqualTo(next++);
            }
        }
        assertThat(next).isEqualTo(count);
        assertThat(lines.size() * 200).isLessThan(1 << 20);
    }

    @Test
    void theFirstFormatOfTheLogIsRead() {
        Job job = Jobs.start(project.handler(Project.ECHO), "a");
        job.join();
        Jobs.member().getMap("__jet.jetsnake.watch.1").set(job.getIdString() + "/log/ab/2", new String[] {
            "host:1", "score", "1000", "WARNING", "worker 3", "late"
        });
        assertThat(new JobLog(Jobs.member(), job).read())
                .containsExactly(
                        new JobLog.Line(
                                Instant.ofEpochSecond(1),
                                "host:1",
                                "score",
                                "jetsnake",
                                "WARNING",
                                "2 lines here were not kept"),
                        new JobLog.Line(Instant.ofEpochSecond(1), "host:1", "score", "worker 3", "WARNING", "late"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stacksAndAProfileComeFromTheMiddleOfACallWhichThenGoesOn(boolean forks) throws Exception {
        List<String> results = Jobs.newList();
        Job job = Jobs.startEndless(project.handler(BUSY).setForkAfterImport(forks), results);
        String pid = project.awaitEvidence("calls", 1).get(0);
        JobWatch watch = new JobWatch(Jobs.member(), job);

        assertThat(watch.stacks(resources))
                .filteredOn(answer -> answer.process().equals("worker 0, pid " + pid))
                .singleElement()
                .satisfies(answer ->
                        assertThat(answer.text()).contains("MainThread", "File \"handler.py\"", "in transform_list"));
        assertThat(watch.profile(Duration.ofSeconds(1), resources))
                .flatMap(JobWatch.Answer::profile)
                .anyMatch(row -> row.get(0).equals("crunch (handler.py:3)") && (Double) row.get(3) > 0);
        assertThat(ProcessHandle.of(Long.parseLong(pid))
                        .orElseThrow()
                        .info()
                        .commandLine()
                        .orElseThrow())
                .contains(job.getIdString() + "/mapUsingPython");

        project.signal("go");
        Waiting.await().until(() -> results.equals(List.of("first")));
        Jobs.cancel(job);
    }

    @Test
    void aHandlerThatTakesTheGilBackAtOnceStillShowsItsStack() throws Exception {
        Job job = Jobs.start(project.handler(BUSY.replace("2_000_000", "20_000")), "a");
        project.awaitEvidence("calls", 1);
        assertThat(new JobWatch(Jobs.member(), job).stacks(resources).get(0).text())
                .contains("handler.py\", line", "in transform_list");
        Jobs.cancel(job);
    }

    @Test
    void aWorkerThatIsHeldUpInNativeCodeDuringItsImportStillShowsItsStack() throws Exception {
        Job job = Jobs.start(project.handler("""
                import ctypes
                print('hashing', file=open('$OUT/import', 'a'), flush=True)
                while True: ctypes.PyDLL(None).sleep(30)
                """), "a");
        project.awaitEvidence("import", 1);
        JobWatch watch = new JobWatch(Jobs.member(), job);
        Waiting.await().untilAsserted(() -> {
            try (Resources question = new Resources()) {
                assertThat(watch.stacks(question).get(0).text()).contains("handler.py\", line 3");
            }
        });
        assertThat(watch.stages().values())
                .singleElement()
                .satisfies(stage -> assertThat(stage.step()).startsWith("importing handler.transform_list for"));
        Jobs.cancel(job);
    }

    @Test
    void watchingNeitherInterruptsNativeCodeNorRunsTheProjectsModules() throws Exception {
        List<String> results = Jobs.newList();
        Job job = Jobs.startEndless(
                project.file("token.py", "raise SystemExit")
                        .file("profile.py", "raise SystemExit")
                        .handler("""
                import ctypes, os
                def transform_list(items):
                    os.mkfifo('$OUT/pipe')
                    pipe, text = os.open('$OUT/pipe', os.O_RDWR), ctypes.create_string_buffer(10)
                    print('reading', file=open('$OUT/calls', 'a'), flush=True)
                    ctypes.CDLL(None).read(pipe, text, 9)
                    return [text.value]
                """),
                results);
        project.awaitEvidence("calls", 1);
        JobWatch watch = new JobWatch(Jobs.member(), job);
        assertThat(watch.stacks(resources).get(0).text()).contains("in transform_list");
        assertThat(watch.profile(Duration.ofSeconds(1), resources).get(0).profile())
                .isNotEmpty();
        Files.writeString(project.out().resolve("pipe"), "whole");
        assertThat(Waiting.await().until(() -> results, found -> !found.isEmpty()))
                .containsExactly("whole");
        Jobs.cancel(job);
    }

    @Test
    void anAsyncHandlerShowsWhereItsTasksWait() throws Exception {
        Job job = Jobs.start(project.handler("""
                import asyncio
                async def fetch():
                    print('waiting', file=open('$OUT/calls', 'a'), flush=True)
                    await asyncio.sleep(3600)
                async def transform_list(items):
                    return await asyncio.gather(fetch(), fetch())
                """), "a");
        project.awaitEvidence("calls", 2);
        assertThat(new JobWatch(Jobs.member(), job).stacks(resources).get(0).text())
                .containsSubsequence("2 tasks:", "line 4 in fetch");
        Jobs.cancel(job);
    }

    @Test
    void basicConfigTakesEffectAndTheMemberStillGetsEachRecordOnce() {
        try (CapturedLog output = new CapturedLog("com.hazelcast.jet.python")) {
            Jobs.run(project.handler("""
                    import logging
                    logging.basicConfig(filename='$OUT/own.log', level=logging.DEBUG, format='%(levelname)s %(message)s')
                    logging.basicConfig(filename='$OUT/second.log')
                    def transform_list(items):
                        logging.debug('fine detail')
                        return items
                    """), "a");
            assertThat(project.evidence("own.log")).containsExactly("DEBUG fine detail");
            assertThat(project.out().resolve("second.log")).doesNotExist();
            assertThat(output.lines())
                    .filteredOn(line -> line.contains("fine detail"))
                    .hasSize(1);
        }
    }
}
