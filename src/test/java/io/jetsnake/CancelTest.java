package io.jetsnake;

import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However an execution ends, its processes and files end with it. The benchmark times the cancels. */
class CancelTest extends WithProject {
    /** Deaf to every signal that can be ignored, and holding the GIL. */
    private static final String HANG = """
            import ctypes, os, signal
            def hang():
                for number in signal.SIGINT, signal.SIGTERM, signal.SIGALRM:
                    signal.signal(number, signal.SIG_IGN)
                print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
                ctypes.PyDLL(None).sleep(3600)
            """;

    @ParameterizedTest
    @ValueSource(strings = {"pip", "init.sh", "import", "call", "exit hook"})
    void cancelWorksAtAnyPoint(String point) {
        project.file("cleanup.sh", "pwd >> $OUT/cleanup").file("handler.py", Project.ECHO);
        switch (point) {
            case "pip" ->
                project.file("requirements.txt", "--no-index\n./slow")
                        .file("slow/backend.py", HANG + "hang()")
                        .file(
                                "slow/pyproject.toml",
                                "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']");
            case "init.sh" -> project.file("init.sh", "#!/usr/bin/env python\n" + HANG + "hang()");
            case "import" -> project.file("handler.py", HANG + "hang()");
            case "call" -> project.file("handler.py", HANG + "def transform_list(items): hang()");
            default -> project.file("handler.py", HANG + "__import__('atexit').register(hang)\n" + Project.ECHO);
        }
        Job job = Jobs.start(project.module("handler"), "a");
        project.awaitEvidence("pids", 1);

        Jobs.cancel(job);

        assertThat(project.evidence("pids")).hasSize(1).noneMatch(Waiting::isRunning);
        assertThat(project.evidence("cleanup")).hasSize(1).noneMatch(directory -> Files.exists(Path.of(directory)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pass", "time.sleep(3600)"})
    void exitHooksRunOnCancelWhetherTheWorkerIsIdleOrBusy(String work) {
        var config = project.file("cleanup.sh", "echo cleanup >> $OUT/order").handler("""
                        import atexit, threading, time
                        def note(text): print(text, file=open('$OUT/order', 'a'), flush=True)
                        atexit.register(note, 'atexit')
                        threading.Thread(target=time.sleep, args=[3600]).start()
                        def transform_list(items):
                            note('call')
                            %s
                            return items
                        """.formatted(work));
        Job job = Jobs.startEndless(config, Jobs.newList());
        project.awaitEvidence("order", 1);
        Jobs.cancel(job);
        assertThat(project.evidence("order")).containsExactly("call", "atexit", "cleanup");
    }

    @Test
    void slowSetUpsDelayNoOtherJob() {
        var slow = project.file("init.sh", "echo $$ >> $OUT/pids; sleep 3600").handler(Project.ECHO);
        int count = 2 * Runtime.getRuntime().availableProcessors() + 1;
        List<Job> stuck =
                Stream.generate(() -> Jobs.start(slow, "a")).limit(count).toList();
        project.awaitEvidence("pids", count);
        assertThat(run(new Project(temporary).handler(Project.ECHO), "a")).containsExactly("echo-a");
        stuck.forEach(Jobs::cancel);
    }

    @Test
    @Tag("slow")
    void whatAHandlerLeavesRunningEndsWithTheJob() {
        var config = project.handler("""
                import multiprocessing, subprocess, time
                def transform_list(items):
                    child = multiprocessing.Process(target=time.sleep, args=[3600])
                    child.start()
                    plain = subprocess.Popen(['sleep', '3600'])
                    script = 'trap "" TERM; sleep 3600 >/dev/null & echo $!'
                    daemon = subprocess.check_output(['sh', '-c', script], start_new_session=True, env={}, text=True)
                    return [f'{child.pid} {plain.pid} {daemon.strip()}']
                """);
        assertThat(run(config, "a").get(0).split(" ")).hasSize(3).noneMatch(Waiting::isRunning);
    }

    @Test
    void aServiceFromInitLivesUntilCleanupHasRun() {
        project.file("init.sh", "sleep 3600 & echo $! > $OUT/pid")
                .file("cleanup.sh", "kill -0 $(cat $OUT/pid) && echo alive > $OUT/at-cleanup");
        run(project.handler(Project.ECHO), "a");
        assertThat(project.evidence("at-cleanup")).containsExactly("alive");
        assertThat(project.evidence("pid")).hasSize(1).noneMatch(Waiting::isRunning);
    }

    @Test
    void theNextJobSweepsAbandonedDirectoriesAndSparesLiveOnes() throws Exception {
        List<String> results = Jobs.newList();
        Job running = Jobs.startEndless(project.each("os.path.dirname(os.getcwd())"), results);
        Waiting.await().until(() -> !results.isEmpty());
        Path live = Path.of(results.get(0));
        Path abandoned = Files.createTempDirectory(live.getParent(), "jetsnake-run-");
        Files.createDirectory(abandoned.resolve("project")).toFile().setReadOnly();
        Files.setLastModifiedTime(abandoned, FileTime.fromMillis(0));
        Files.setLastModifiedTime(live, FileTime.fromMillis(0));

        Job next = Jobs.startEndless(project.handler(Project.ECHO), Jobs.newList());
        Waiting.await().until(() -> !Files.exists(abandoned));
        Jobs.cancel(next);

        assertThat(live.resolve("project/handler.py")).exists();
        Jobs.cancel(running);
    }
}
