package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every way in which a worker can end explains itself. */
class DeathTest extends WithProject {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    sys.exit(0)                  | SystemExit: 0
                    raise KeyboardInterrupt      | KeyboardInterrupt
                    raise GeneratorExit('odd')   | GeneratorExit: odd
                    input()                      | EOFError
                    transform_list(items)        | RecursionError
                    raise ValueError('\\ud800')  | ValueError
                    """)
    void anyExceptionIsReportedWithItsTraceback(String statement, String message) {
        assertThat(failure(project.handler("import sys\ndef transform_list(items):\n    " + statement), "a"))
                .contains("Traceback", "line 3, in transform_list", message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ctypes.string_at(0)           | was killed by SIGSEGV   | line 4 in transform_list
                    os.abort()                    | was killed by SIGABRT   | line 4 in transform_list
                    os.kill(os.getpid(), 9)       | was killed by SIGKILL   | out-of-memory killer
                    os.kill(os.getpid(), 15)      | was killed by SIGTERM   | handler.transform_list on 1 item
                    os._exit(139)                 | exited with code 139    | handler.transform_list on 1 item
                    os._exit(0)                   | exited with code 0      | handler.transform_list on 1 item
                    """)
    void aCrashNamesItsSignalOrCodeAndShowsTheLastOutput(String statement, String fate, String detail) {
        String source = "import ctypes, os\ndef transform_list(items):\n    print('last words', end='')\n    ";
        assertThat(failure(project.handler(source + statement), "a"))
                .contains(fate, detail, "Last output:\nlast words");
    }

    @Test
    void aCrashInTheImportIsExplained() {
        assertThat(failure(project.handler("import ctypes\nctypes.string_at(0)"), "a"))
                .contains("while importing 'handler'", "SIGSEGV", "line 2 in <module>");
    }

    @Test
    void aCrashIsNoticedThoughAChildStillHoldsThePipes() {
        var config = project.handler("""
                import ctypes, os, time
                def transform_list(items):
                    if ctypes.CDLL(None).fork() == 0:
                        time.sleep(3600)
                    os._exit(3)
                """);
        assertThat(failure(config, "a")).contains("exited with code 3");
    }

    @Test
    void deathWhileIdleIsNoticed() {
        List<String> results = Jobs.newList();
        Job job = Jobs.startEndless(project.each("str(os.getpid())"), results);
        Waiting.await().until(() -> !results.isEmpty());
        Waiting.kill(results.get(0));
        assertThat(failure(job)).contains("while idle", "SIGKILL");
    }

    @Test
    void killingTheSupervisorFailsTheJobAndEndsItsWorkersAndServices() {
        project.file("init.sh", "sleep 3600 & echo $! > $OUT/service");
        List<String> results = Jobs.newList();
        Job job = Jobs.startEndless(project.each("f'{os.getppid()} {os.getpid()} {os.getcwd()}'"), results);
        Waiting.await().until(() -> !results.isEmpty());
        String[] facts = results.get(0).split(" ");
        Waiting.kill(facts[0]);
        assertThat(failure(job)).contains("supervisor process was killed");
        Waiting.untilEnded(List.of(facts[1], project.evidence("service").get(0)));
        assertThat(Path.of(facts[2])).doesNotExist();
    }

    @Test
    void standardInputIsEmptyEverywhere() {
        project.file("init.sh", "test -z \"$(cat)\"");
        assertThat(run(project.each("item + sys.stdin.read()"), "a")).containsExactly("a");
    }

    @Test
    void floodsEndlessLinesAndInvalidUtf8NeitherBlockNorSwellTheReport() {
        var config = project.handler("""
                import os
                def transform_list(items):
                    for _ in range(200):
                        os.write(1, b'\\xff' * 1_000_000)
                    os.write(2, b'short line\\n' * 1_000_000 + b'\\xfe the end')
                    os._exit(1)
                """);
        assertThat(failure(config, "a")).endsWith("short line\n\uFFFD the end").hasSizeLessThan(20_000);
    }

    @Test
    void whatSiteCustomisationPrintsDoesNoHarm() {
        project.file("init.sh", "echo 'import sys; print(\"hello\")' > $(echo $VIRTUAL_ENV/lib/*/site-packages)/a.pth");
        assertThat(run(project.handler(Project.ECHO), "a")).containsExactly("echo-a");
    }
}
