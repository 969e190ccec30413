package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.FileServer;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of the cache that take a member process of its own. */
@Tag("slow")
class CacheIT extends WithProject {
    private static final String CACHE = "jetsnake-cache-" + System.getProperty("user.name");

    @AutoClose
    private final FileServer index = new FileServer();

    private final String wheel = index.publish("model", "1", "x".repeat(300_000));

    @Test
    void aMemberKilledInMidInstallLeavesNothingThatTheNextOneUses(@TempDir Path first, @TempDir Path second)
            throws Exception {
        String shared = "JETSNAKE_LOCAL_DIRS=" + temporary;
        Path entries = temporary.resolve(CACHE + "/entries");
        CountDownLatch gate = index.hold(wheel);
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, first)
                .wrappedIn("env", shared)
                .start(1)) {
            Smoke.submit(cluster, needingTheModel(), List.of("a"));
            Waiting.await().until(() -> index.downloadsOf(wheel) == 1);
        }
        List<Path> halfBuilt = Directories.list(entries);
        assertThat(halfBuilt).hasSize(1);
        gate.countDown();

        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, second)
                .wrappedIn("env", shared)
                .start(1)) {
            assertThat(locationOfTheModel(cluster)).contains(CACHE);
        }
        assertThat(Directories.list(entries)).hasSize(1).doesNotContainAnyElementsOf(halfBuilt);
    }

    @ParameterizedTest
    @ValueSource(strings = {"size=100k", "ro"})
    void aFullOrReadOnlyCacheDoesNotStopTheJob(String mountOption, @TempDir Path directory) throws Exception {
        // The mount exists only for the member, which is root within its own namespace.
        Path cache = Files.createDirectory(temporary.resolve("jetsnake-cache-root"));
        String mount = "mount -t tmpfs -o \"mode=700,$1\" none \"$0\" && shift && exec env \"$@\"";
        assumeTrue(
                Files.exists(Path.of("/usr/bin/unshare"))
                        && Shell.run("unshare", "-rm", "sh", "-c", mount, cache.toString(), mountOption, "true")
                                        .code()
                                == 0,
                "This user cannot make a mount namespace");
        try (Cluster cluster = new Cluster(Cluster.Layout.MEMBER_CLASS_PATH, directory)
                .wrappedIn(
                        "unshare",
                        "-rm",
                        "sh",
                        "-c",
                        mount,
                        cache.toString(),
                        mountOption,
                        "JETSNAKE_LOCAL_DIRS=" + temporary)
                .start(1)) {
            assertThat(locationOfTheModel(cluster)).contains("jetsnake-run-");
            assertThat(cluster.log(0)).content().contains("so this job does without");
        }
    }

    private PythonServiceConfig needingTheModel() {
        return project.file("requirements.txt", index.indexOption() + "model").each("__import__('model').__file__");
    }

    private String locationOfTheModel(Cluster cluster) {
        Smoke.run(cluster, needingTheModel(), List.of("a"));
        return cluster.client().<String>getList("results").get(0);
    }
}
