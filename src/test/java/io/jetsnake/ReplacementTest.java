package io.jetsnake;

import static io.jetsnake.support.Jobs.numbers;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.FileServer;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithOwnMember;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What may go wrong between one worker and the next. */
class ReplacementTest extends WithOwnMember {
    /** Answers with its model, and at the item {@code swap} waits for the test and crashes. */
    private static final String SERVING = """
            import os, time
            model = open('model.txt').read().strip()
            def transform_list(items):
                if items == ['swap'] and not os.path.exists('$OUT/go'):
                    print(os.path.dirname(os.getcwd()), file=open('$OUT/root', 'a'), flush=True)
                    while not os.path.exists('$OUT/go'): time.sleep(0.01)
                    os._exit(1)
                return [item + ' ' + model for item in items]
            """;

    private static final String BUFFERING = """
            import os, time
            hoard = []
            class Sink:
                def __init__(self): self.buffer = []
                def __call__(self, items):
                    hoard.append(b'x' * 30_000_000)
                    self.buffer += items
                    return items
                def close(self):
                    if not os.path.exists('closed'):
                        open('closed', 'w')
                        %s
                    print(*self.buffer, sep='\\n', file=open('$OUT/flushed', 'a'), flush=True)
            """;

    private final List<String> results = Jobs.newList();

    @ParameterizedTest
    @CsvSource({
        "raise OSError('disk full'), 200, OSError: disk full",
        "os._exit(3), 200, exited with code 3",
        "os._exit(3), 1, exited with code 3"
    })
    void aCloseThatFailsFailsTheJobAtARetirementAndDespiteRetries(String fault, int items, String message) {
        assertThatThrownBy(() -> Jobs.run(buffering(fault).setMaxRetries(3), numbers(items)))
                .hasMessageContainingAll("closing handler.Sink", message);
    }

    @Test
    void aRetiringWorkersCloseMayOutlastTheCallTimeout() {
        assertThat(Jobs.run(buffering("time.sleep(3)").setCallTimeout(Duration.ofSeconds(2)), numbers(100)))
                .isEqualTo(numbers(100));
        assertThat(project.evidence("flushed"))
                .filteredOn(line -> !line.isEmpty())
                .isEqualTo(numbers(100));
    }

    @Test
    void aCrashThatSkipsCloseIsSaidToLoseTheBuffer() {
        var config = project.handler("""
                import os
                class transform_list:
                    def __call__(self, items):
                        return items if os.path.exists('crashed') else (open('crashed', 'w'), os._exit(1))
                    def close(self): pass
                """);
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(Jobs.run(config.setMaxRetries(1), "a")).containsExactly("a");
            assertThat(log.await("starting a new one")).contains("all that close() would have flushed");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"overwritten", "moved into place", "removed", "untouched"})
    void aLocalFileThatHasChangedNeverServesBesideItsOldSelf(String change) throws Exception {
        Path model = Files.writeString(temporary.resolve("model.txt"), "v1");
        Job job = serve(project.handler(SERVING).addFile("model.txt", "local:" + model));

        switch (change) {
            case "overwritten" -> Files.writeString(model, "v2");
            case "moved into place" -> {
                Path next = Files.writeString(temporary.resolve("next"), "v2");
                Files.setLastModifiedTime(next, Files.getLastModifiedTime(model));
                Files.move(next, model, StandardCopyOption.REPLACE_EXISTING);
            }
            case "removed" -> Files.delete(model);
            default -> {}
        }
        project.signal("go");

        if (change.equals("untouched")) {
            job.join();
            assertThat(results).containsExactly("a v1", "swap v1", "b v1");
        } else {
            assertThat(Jobs.failure(job)).contains(model + " has changed since this job started");
            assertThat(results).allMatch(result -> result.endsWith("v1"));
        }
    }

    @ParameterizedTest
    @CsvSource({".*, false", ".*, true", ".*/model.txt, false", ".*/entries/.*/tiny.py, false"})
    void filesThatACleanerHasRemovedAreSetUpAgain(String removed, boolean fork) throws Exception {
        project.file("init.sh", "echo v1 > model.txt")
                .file("cleanup.sh", "echo ran >> $OUT/cleanup")
                .file("requirements.txt", "--no-index\n./" + Wheels.fileName("tiny", "1"))
                .file(Wheels.fileName("tiny", "1"), Wheels.of("tiny", "1", "one"));
        Job job = serve(project.handler("import tiny\n" + SERVING).setForkAfterImport(fork));

        try (Stream<Path> files = Files.walk(temporary.resolve("local"))) {
            for (Path file : files.filter(
                            each -> each.toString().matches(removed) && !Files.isDirectory(each, NOFOLLOW_LINKS))
                    .toList()) {
                Files.delete(file);
            }
        }
        project.signal("go");
        job.join();

        assertThat(results).containsExactly("a v1", "swap v1", "b v1");
        assertThat(project.evidence("cleanup")).as("once for each init.sh").hasSize(2);
        assertThat(Directories.list(temporary.resolve("local"))).containsExactly(cache());
    }

    @Test
    void whatAJobUsesFromTheCacheIsMarkedAsRead() throws Exception {
        try (FileServer server = new FileServer().put("/unread", "x")) {
            var config = project.file("model.txt", "v1").handler(SERVING).addFile("unread", server.url("/unread"));
            run(config, "a");
            Path file = cacheEntries().get(0).resolve("content/file");
            Files.setAttribute(file, "lastAccessTime", FileTime.fromMillis(0));

            Job job = serve(config);
            Waiting.await().until(() -> ((FileTime) Files.getAttribute(file, "lastAccessTime")).toMillis() > 0);
            Jobs.cancel(job);
            run(config, "a");
            assertThat(server.downloadsOf("/unread"))
                    .as("the entry is still intact")
                    .isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sharedMemoryGivesUpItsSpaceWithItsWorker(boolean fork) throws Exception {
        Job job = serve(project.file("model.txt", "v1").handler(SERVING).setForkAfterImport(fork));
        // Like the member's mapping, an open file keeps its blocks after it is removed.
        try (FileChannel shared =
                FileChannel.open(Path.of(project.evidence("root").get(0), fork ? "fork-server.shared" : "0.shared"))) {
            assertThat(shared.size()).isPositive();
            Jobs.cancel(job);
            assertThat(shared.size()).isZero();
        }
    }

    @Test
    void aStoppedSupervisorStillEndsItsWorkersAndRunsCleanup() throws Exception {
        Job job = serve(project.file("model.txt", "v1")
                .file("cleanup.sh", "echo ran >> $OUT/cleanup")
                .handler("import os\nprint(os.getppid(), file=open('$OUT/supervisor', 'a'), flush=True)\n" + SERVING)
                .setCleanupTimeout(Duration.ofSeconds(20)));
        Shell.run("sh", "-c", "kill -STOP $0", project.evidence("supervisor").get(0))
                .output();

        Jobs.cancel(job);
        assertThat(project.evidence("cleanup")).hasSize(1);
        assertThat(project.evidence("supervisor")).noneMatch(Waiting::isRunning);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void aForkServerThatIsStoppedOrHangsDoesNotHoldUpAReplacement(boolean stopped) throws Exception {
        String hook = """
                import os, time
                print(os.getpid(), file=open('$OUT/templates', 'a'), flush=True)
                def hang():
                    if os.path.exists('$OUT/hang'):
                        os.remove('$OUT/hang')
                        time.sleep(3600)
                os.register_at_fork(before=hang)
                """;
        Job job = serve(project.file("model.txt", "v1")
                .handler(hook + SERVING)
                .setForkAfterImport(true)
                .setSetupTimeout(Duration.ofMinutes(1)));
        if (stopped) {
            Shell.run("sh", "-c", "kill -STOP $0", project.evidence("templates").get(0))
                    .output();
        } else {
            project.signal("hang");
        }
        project.signal("go");
        job.join();

        assertThat(results).containsExactly("a v1", "swap v1", "b v1");
        assertThat(project.evidence("templates")).hasSize(stopped ? 1 : 2).noneMatch(Waiting::isRunning);
    }

    private PythonServiceConfig buffering(String beforeFirstFlush) {
        return project.handler(BUFFERING.formatted(beforeFirstFlush))
                .setHandlerFunction("Sink")
                .setWorkerMemoryLimit(100 << 20)
                .setMaxBatchSize(10);
    }

    /** Returns once the first worker waits to crash. */
    private Job serve(PythonServiceConfig config) {
        Job job = Jobs.start(
                member(),
                List.of("a", "swap", "b"),
                Jobs.oneWorker(config.setMaxRetries(1).setMaxBatchSize(1)),
                results,
                new JobConfig());
        project.awaitEvidence("root", 1);
        return job;
    }
}
