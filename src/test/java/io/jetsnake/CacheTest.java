package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.FileServer;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithOwnMember;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CacheTest extends WithOwnMember {
    private static final String VALUE = "__import__(item).VALUE";

    @AutoClose
    private final FileServer index = new FileServer();

    private final String wheel = index.publish("model", "1", "one");

    @Test
    void aWarmStartNeedsNoIndexWhereverTheProjectLiesAndHoweverItsFileWasSaved() {
        assertThat(run(needing("model"), "model")).containsExactly("one");
        String resaved = "\uFEFF# a comment\r\n" + index.indexOption().strip() + "\r\n\r\nmodel  # the model\r\n";
        index.close();
        var elsewhere = new Project(temporary).file("requirements.txt", resaved).each(VALUE + " + '!'");
        assertThat(run(elsewhere.setEnv("RUN_ID", "2"), "model")).containsExactly("one!");
    }

    @Test
    @Tag("slow")
    void eightSimultaneousJobsOnTwoMembersOfOneHostInstallOnce() throws Exception {
        CountDownLatch gate = index.hold(wheel);
        List<Job> jobs = new ArrayList<>();
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            for (int i = 0; i < 8; i++) {
                if (i % 4 == 0) {
                    startMember(true);
                }
                jobs.add(start(needing("model"), "model"));
            }
            Waiting.await()
                    .until(() -> log.lines().stream()
                                    .filter(line -> line.contains("Waiting for another job"))
                                    .count()
                            == 7);
            assertThat(log.await("pip install has been running for")).startsWith("INFO");
        }
        gate.countDown();
        jobs.forEach(Job::join);
        assertThat(index.downloadsOf(wheel)).isOne();
        assertThat(cacheEntries()).hasSize(1);
    }

    /** A file looks the same to a job as a directory that its builder removes just then: the name is taken by no directory. */
    @Test
    @Tag("slow")
    void aJobKeepsToTheCacheWhenABuildersLockIsThereAndIsNoDirectory() throws Exception {
        assertThat(run(needing("model"), "model")).containsExactly("one");
        Path entry = cacheEntries().get(0);
        Directories.delete(entry);
        String key = entry.getFileName().toString().replaceFirst("-\\d+$", "");
        Files.createFile(cache().resolve("building").resolve(key));

        assertThat(run(needing("model"), "model")).containsExactly("one");
        assertThat(cacheEntries()).hasSize(1);
        assertThat(cache().resolve("building")).isEmptyDirectory();
    }

    @Test
    void differentEntriesAreBuiltInParallelAndAKillInMidInstallLeavesNothingThatIsUsed() throws Exception {
        CountDownLatch gate = index.hold(wheel);
        Job interrupted = start(needing("model"), "model");
        Waiting.await().until(() -> index.downloadsOf(wheel) == 1);
        index.publish("other", "1", "other");
        assertThat(run(needing("other"), "other")).containsExactly("other");

        ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().commandLine().orElse("").contains(cache().toString()))
                .forEach(ProcessHandle::destroyForcibly);
        Waiting.await().until(() -> index.downloadsOf(wheel) == 2);
        gate.countDown();

        interrupted.join();
        assertThat(cacheEntries()).hasSize(2);
    }

    @Test
    @Tag("slow")
    void aDamagedEntryIsReplaced() throws Exception {
        run(needing("model"), "model");
        Path module = Path.of(
                run(needing("model", "__import__(item).__file__"), "model").get(0));
        Files.writeString(module, Files.readString(module).replace("one", "bad"));
        module = Path.of(
                run(needing("model", "__import__(item).__file__"), "model").get(0));
        assertThat(module).content().contains("one");
        Files.delete(module);
        assertThat(run(needing("model"), "model")).containsExactly("one");
        assertThat(index.downloadsOf(wheel)).isEqualTo(3);
        assertThat(cacheEntries()).hasSize(1);
    }

    @Test
    void aChangedWheelOfTheSameNameIsInstalledAnewEvenBehindAnIncludedFile() {
        String name = "wheels/" + Wheels.fileName("model", "1");
        project.file("requirements.txt", "-r more/base.txt").file("more/base.txt", "--no-index\n./" + name);
        for (String value : List.of("one", "two")) {
            assertThat(run(project.file(name, Wheels.of("model", "1", value)).each(VALUE), "model"))
                    .containsExactly(value);
        }
    }

    @Test
    void aFileThatAVariableNamesIsPartOfTheKey() {
        index.publish("model", "2", "two");
        project.file("requirements.txt", index.indexOption() + "model");
        assertThat(run(project.file("pins", "model==1").each(VALUE).setEnv("PIP_CONSTRAINT", "pins"), "model"))
                .containsExactly("one");
        assertThat(run(project.file("pins", "model==2").each(VALUE).setEnv("PIP_CONSTRAINT", "pins"), "model"))
                .containsExactly("two");
    }

    @Test
    @Tag("slow")
    void unpinnedRequirementsStayUntilRefreshedAndBypassLeavesTheCacheAlone() throws Exception {
        run(needing("model"), "model");
        index.publish("model", "2", "two");
        assertThat(run(needing("model").setCacheMode(CacheMode.BYPASS), "model"))
                .containsExactly("two");
        assertThat(run(needing("model"), "model")).containsExactly("one");
        assertThat(run(needing("model").setCacheMode(CacheMode.REFRESH), "model"))
                .containsExactly("two");
        index.close();
        assertThat(run(needing("model"), "model")).containsExactly("two");
        assertThat(cacheEntries()).hasSize(1);
    }

    @Test
    void whatInitInstallsStaysInItsJobAndConsoleScriptsRunInThatJobsEnvironment() {
        project.file("requirements.txt", index.indexOption() + "model")
                .file(Wheels.fileName("model", "2"), Wheels.of("model", "2", "two"))
                .file(
                        "init.sh",
                        "set -e\nmodel > $OUT/script\npip install --no-index ./model-2*.whl\nmodel >> $OUT/script");
        List<String> results = run(project.each("sys.prefix if item == 'prefix' else " + VALUE), "model", "prefix");
        assertThat(results.get(0)).isEqualTo("two");
        assertThat(project.evidence("script")).containsExactly("one " + results.get(1), "two " + results.get(1));

        assertThat(run(needing("model"), "model")).containsExactly("one");
        assertThat(index.downloadsOf(wheel)).isOne();
    }

    @Test
    @Tag("slow")
    void entriesFollowWhatTheInterpreterIsAndNotWhereItIs() throws Exception {
        Path first = privatePython("first");
        assertThat(run(needing("model").setPythonExecutable(first + "/bin/python3"), "model"))
                .containsExactly("one");

        Directories.delete(first);
        assertThat(failure(needing("model").setPythonExecutable(first + "/bin/python3")))
                .contains("cannot use '" + first + "/bin/python3'", "No such file");

        Path second = privatePython("second");
        var moved = needing("model").setPythonExecutable(second + "/bin/python3");
        assertThat(run(moved, "model")).containsExactly("one");
        assertThat(index.downloadsOf(wheel)).isOne();

        Files.createDirectory(Directories.list(second.resolve("lib")).stream()
                .filter(Files::isDirectory)
                .findAny()
                .orElseThrow()
                .resolve("site-packages/added-1.dist-info"));
        run(moved, "model");
        assertThat(index.downloadsOf(wheel)).isEqualTo(2);
    }

    @Test
    void evictionTakesTheLongestUnusedAndSparesWhatIsInUse() throws Exception {
        // Every entry counts as at least a megabyte.
        startMember(true, "jetsnake.cache.max.mb", "3");
        Job running = start(fetching("/busy", "os.system('echo > $OUT/busy') + __import__('time').sleep(3600)"), "a");
        project.awaitEvidence("busy", 1);
        for (String path : List.of("/old", "/reused", "/reused", "/new", "/reused", "/new", "/busy")) {
            assertThat(run(fetching(path, "open('data').read()"), "a")).containsExactly(path);
        }
        Jobs.cancel(running);
        assertThat(cacheEntries()).hasSize(3);
        assertThat(List.of("/busy", "/reused", "/new")).allMatch(path -> index.downloadsOf(path) == 1);
    }

    @Test
    void theCacheIsPrivateAndOneThatOthersCanEnterIsNotUsed() throws Exception {
        run(fetching("/data", "item"), "a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cache())))
                .isEqualTo("rwx------");
        Files.setPosixFilePermissions(cache(), PosixFilePermissions.fromString("rwxrwxrwx"));
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            run(fetching("/data", "item"), "a");
            assertThat(log.await("as a cache")).startsWith("WARNING");
        }
        assertThat(index.downloadsOf("/data")).isEqualTo(2);
    }

    @Test
    void initMayKeepFilesForLaterJobsOfTheSameProject() {
        project.file("init.sh", "echo x >> \"$JETSNAKE_CACHE/runs\"; cp \"$JETSNAKE_CACHE/runs\" .");
        String count = "str(len(open('runs').readlines()))";
        assertThat(run(project.each(count), "a")).containsExactly("1");
        assertThat(run(project.each(count), "a")).containsExactly("2");
        assertThat(run(project.each(count).setCacheMode(CacheMode.BYPASS), "a")).containsExactly("1");
        assertThat(run(project.each(count).setEnv("MODEL", "other"), "a")).containsExactly("1");
        assertThat(run(project.file("data", "changed").each(count), "a")).containsExactly("1");
        Project onMember = new Project(temporary);
        for (String content : List.of("old", "newer")) {
            String file = "local:" + onMember.file("train.csv", content).root() + "/train.csv";
            assertThat(run(project.each(count).addFile("train.csv", file), "a")).containsExactly("1");
        }
    }

    private PythonServiceConfig needing(String requirement) {
        return needing(requirement, VALUE);
    }

    private PythonServiceConfig needing(String requirement, String expression) {
        return new Project(temporary)
                .file("requirements.txt", index.indexOption() + requirement)
                .each(expression);
    }

    private PythonServiceConfig fetching(String path, String expression) {
        return project.each(expression).addFile("data", index.put(path, path).url(path));
    }

    /** It has no pip of its own, either. */
    private Path privatePython(String name) throws Exception {
        Path prefix = temporary.resolve(name);
        Shell.run("python3", "src/bench/python/private_python.py", prefix.toString())
                .output();
        return prefix;
    }
}
