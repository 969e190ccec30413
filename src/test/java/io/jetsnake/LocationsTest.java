package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.Sha256;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.FileServer;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithOwnMember;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Where projects and files come from, and where a member keeps them. */
class LocationsTest extends WithOwnMember {
    private static final String READ = "open(item).read()";

    @AutoClose
    private final FileServer server = new FileServer().put("/model", "weights").put("/truncated", "weig");

    @Test
    void projectsAndFilesComeFromDirectoriesAndJarsOnTheClassPath() throws Exception {
        project.file("my classes/scoring/handler.py", "import helper\n" + Project.ECHO)
                .file(
                        "my lib.jar",
                        Wheels.zip(new TreeMap<>(Map.of("py/", "", "py/helper.py", Project.ECHO, "py/data", "x"))));
        URL[] classPath = {
            project.root().resolve("my classes").toUri().toURL(),
            project.root().resolve("my lib.jar").toUri().toURL()
        };
        member();
        try (URLClassLoader loader = new URLClassLoader(classPath)) {
            // Each test has a thread of its own.
            Thread.currentThread().setContextClassLoader(loader);
            var fromDirectory =
                    new PythonServiceConfig().setBaseDir("classpath:scoring").setHandlerModule("handler");
            assertThat(run(fromDirectory.addPythonPath("classpath:/py/"), "a")).containsExactly("echo-a");
            assertThat(run(new PythonServiceConfig().setBaseDir("classpath:py").setHandlerModule("helper"), "a"))
                    .containsExactly("echo-a");
            assertThat(run(new PythonServiceConfig().setHandlerFile("classpath:py/helper.py"), "a"))
                    .containsExactly("echo-a");
            assertThat(run(project.each(READ).addFile("copy", "classpath:py/data"), "copy"))
                    .containsExactly("x");
            assertThatThrownBy(() -> new PythonServiceConfig().setBaseDir("classpath:absent"))
                    .hasMessageContaining("not on the class path");
        }
    }

    @Test
    void addedFilesAndDirectoriesAreVisibleUnderTheirNames() {
        Project extra = new Project(temporary).file("dir/inner", "uploaded").file("big", "on the member");
        var config = project.each(READ)
                .addFile("tables", extra.root() + "/dir")
                .addFile("model.bin", "local:" + extra.root() + "/big");
        assertThat(run(config, "tables/inner", "model.bin")).containsExactly("uploaded", "on the member");
        assertThat(extra.root().resolve("big")).exists();
        assertThat(failure(project.each(READ).addFile("handler.py", extra.root() + "/big")))
                .contains("already has 'handler.py'");
        assertThat(failure(project.each(READ).addFile("x", "local:/no/such/file")))
                .contains("does not exist on this member");
        assertThatThrownBy(() -> config.addFile("../x", "local:/x")).hasMessageContaining("not a plain file name");
    }

    @Test
    void aUrlIsFetchedOncePerMemberWithItsCredentials() {
        MessageDigest digest = Sha256.newDigest();
        digest.update("weights".getBytes());
        String url = server.url("/model").replace("://", "://user:p%40ss@");
        var config = project.each(READ).addFile("model.bin", url, Sha256.hex(digest));
        for (int i = 0; i < 2; i++) {
            assertThat(run(config, "model.bin")).containsExactly("weights");
        }
        assertThat(server.downloadsOf("/model")).isOne();
        assertThat(server.lastAuthorization()).isEqualTo("Basic dXNlcjpwQHNz");
    }

    @Test
    void aWrongChecksumOrABrokenDownloadFailsTheJobAndIsNotKept() throws Exception {
        assertThat(failure(project.each(READ).addFile("a", server.url("/model?signed=s3cret"), "0".repeat(64))))
                .contains("wrong checksum", "but " + "0".repeat(64) + " was expected", server.url("/model"))
                .doesNotContain("s3cret");
        assertThat(failure(project.each(READ).addFile("a", server.url("/absent"))))
                .contains("404");
        assertThat(failure(project.each(READ).addFile("a", server.url("/truncated"))))
                .contains("ended 1 bytes early");
        assertThat(cacheEntries()).isEmpty();
    }

    @Test
    void aStalledDownloadCanBeCancelled() throws Exception {
        server.hold("/model");
        var job = start(project.each(READ).addFile("a", server.url("/model")), "a");
        Waiting.await().until(() -> server.downloadsOf("/model") == 1);
        Jobs.cancel(job);
        assertThat(cacheEntries()).isEmpty();
    }

    @Test
    void anOversizedUploadIsRefusedInTheCallerNamingTheLargestFiles() {
        var config = project.file("data/huge", new byte[5000])
                .file("big", new byte[3000])
                .handler(Project.ECHO);
        assertThatThrownBy(() -> start(config.setMaxUploadSize(6000), "a"))
                .hasMessageContainingAll(
                        "limit of 6000", "setMaxUploadSize", "data/huge (5000 bytes)\n  big (3000 bytes)");
    }

    @Test
    void unusableDirectoriesAreSkippedWithAWarningAndALongPathIsNoObstacle() {
        Path unusable = project.file("file", "").root().resolve("file/below");
        Path usable = temporary.resolve("a long name ".repeat(12).strip());
        startMember(true, "jetsnake.local.dirs", unusable + " , " + usable);
        project.file(Wheels.fileName("model", "1"), Wheels.of("model", "1", "one"))
                .file("init.sh", "model && pip --version");
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(run(project.each("__import__(item).__file__").setWheelDir("."), "model")
                            .get(0))
                    .contains(usable.getFileName() + "/jetsnake-cache-");
            assertThat(log.await("Skipping " + unusable)).startsWith("WARNING");
        }
        startMember(true, "jetsnake.local.dirs", unusable.toString());
        assertThat(failure(project.handler(Project.ECHO)))
                .contains("none of the work directories", "JETSNAKE_LOCAL_DIRS");
    }
}
