package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.numbers;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest extends WithProject {
    private static final String NOTE_PID = "import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)\n";

    @ParameterizedTest
    @ValueSource(strings = {"os.kill(os.getpid(), 9)", "time.sleep(3600)"})
    void lostWorkersAreReplacedWithoutARestartAndEachItemIsEmittedOnceInOrder(String fault) {
        var config = project.file("init.sh", "echo ran >> $OUT/init").handler(NOTE_PID + """
                        import time
                        def transform_list(items):
                            for item in set(items) & {'5000', '20000', '49999'}:
                                if not os.path.exists(item):
                                    open(item, 'w').close()
                                    %s
                            return items
                        """.formatted(fault));
        assertThat(run(config.setMaxRetries(1).setCallTimeout(Duration.ofSeconds(1)), numbers(50_000)))
                .isEqualTo(numbers(50_000));
        assertThat(project.evidence("pids")).hasSize(4).noneMatch(Waiting::isRunning);
        assertThat(project.evidence("init")).hasSize(1);
    }

    @Test
    void aFaultThatRepeatsFailsTheJobAfterTheRetriesWithGrowingPauses() {
        var config = project.handler(NOTE_PID + "def transform_list(items):\n    os._exit(5)");
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(failure(config.setMaxRetries(3), "a")).contains("after 3 retries", "exited with code 5");
            for (String pause : List.of("50 ms", "100 ms", "200 ms")) {
                assertThat(log.await("starting a new one in " + pause)).startsWith("WARNING");
            }
        }
        assertThat(project.evidence("pids")).hasSize(4);
    }

    @Test
    void aWorkerThatDiesInItsImportIsRetriedToo() {
        var config =
                project.handler(NOTE_PID + "if len(open('$OUT/pids').readlines()) < 3: os.abort()\n" + Project.ECHO);
        assertThat(run(config.setMaxRetries(2), "a")).containsExactly("echo-a");
    }

    @Test
    void anExceptionIsNeverRetried() {
        var config = project.handler(NOTE_PID + "def transform_list(items):\n    raise ValueError");
        assertThat(failure(config.setMaxRetries(3), "a")).contains("ValueError");
        assertThat(project.evidence("pids")).hasSize(1);
    }

    @Test
    void aWorkerOverItsMemoryLimitIsRecycledAndNoItemIsSeenTwice() {
        var config = project.handler(NOTE_PID + """
                import atexit
                hoard = []
                seen = open('$OUT/seen', 'a')
                atexit.register(seen.close)
                def transform_list(items):
                    hoard.append(b'x' * 30_000_000)
                    print(*items, sep='\\n', file=seen)
                    return items
                """);
        assertThat(run(config.setWorkerMemoryLimit(100 << 20).setMaxBatchSize(10), numbers(200)))
                .isEqualTo(numbers(200));
        assertThat(project.evidence("seen")).isEqualTo(numbers(200));
        assertThat(project.evidence("pids")).hasSizeGreaterThan(3).noneMatch(Waiting::isRunning);
    }

    @Test
    void aMemoryLimitThatTheImportAlreadyPassesIsRefused() {
        assertThat(failure(project.handler(Project.ECHO).setWorkerMemoryLimit(1000), "a"))
                .contains("as soon as the handler is imported", "setWorkerMemoryLimit");
    }
}
