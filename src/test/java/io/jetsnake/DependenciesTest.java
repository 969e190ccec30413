package io.jetsnake;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.FileServer;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithOwnMember;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways in which a project can say what it needs. */
class DependenciesTest extends WithOwnMember {
    private static final String VALUE = "__import__(item).VALUE";
    private static final String PYPROJECT =
            "[project]\nname = 'p'\nversion = '1'\nrequires-python = '>=3.8'\ndependencies = ['model']\n";

    @AutoClose
    private final FileServer index = new FileServer();

    private final String wheel = index.publish("model", "1", "one");

    @ParameterizedTest
    @EnumSource
    void pyprojectDependenciesAreInstalledByEitherInstaller(Installer installer) {
        project.file("pyproject.toml", "\uFEFF" + PYPROJECT.replace("\n", "\r\n"));
        var config = project.each("open(__import__(item).__file__[:-3] + '-1.dist-info/INSTALLER').read().strip()")
                .setInstaller(installer)
                .setEnv("PIP_INDEX_URL", index.url("/simple"))
                .setEnv("UV_DEFAULT_INDEX", index.url("/simple"));
        assertThat(run(config, "model")).containsExactly(installer == Installer.UV ? "uv" : "pip");
    }

    @Test
    void aLockFileGivesItsVersionsOnlineOrFromWheelsAndAStaleOneIsRefused() throws Exception {
        String source = "[[tool.uv.index]]\nurl = '" + index.url("/simple") + "'\ndefault = true\n";
        project.file("pyproject.toml", PYPROJECT + source);
        Shell.run(
                        Shell.TOOLS + "/bin/uv",
                        "lock",
                        "--project",
                        project.root().toString(),
                        "--python",
                        Shell.TOOLS + "/bin/python")
                .output();
        index.publish("model", "2", "two");
        assertThat(run(project.each(VALUE), "model")).containsExactly("one");

        long downloads = index.downloadsOf(wheel);
        project.file("wheels" + wheel, Wheels.of("model", "1", "one"));
        assertThat(run(project.each(VALUE).setWheelDir("wheels"), "model")).containsExactly("one");
        assertThat(index.downloadsOf(wheel)).isEqualTo(downloads);

        project.file("pyproject.toml", PYPROJECT.replace("'model'", "'model>1'") + source);
        assertThat(failure(project.each(VALUE))).contains("uv sync exited", "uv lock");
    }

    @Test
    void aMissingUvSaysWhatToDo() {
        startMember(true, "jetsnake.uv", "no-such-uv");
        assertThat(failure(project.file("requirements.txt", "model").each(VALUE).setInstaller(Installer.UV)))
                .contains("'no-such-uv' is not found", "jetsnake.uv");
    }

    @Test
    void aWheelDirectoryInstallsWithNoIndex() {
        project.file("my wheels" + wheel, Wheels.of("model", "1", "local"));
        assertThat(run(project.each(VALUE).setWheelDir("my wheels"), "model")).containsExactly("local");
        project.file("requirements.txt", (index.indexOption() + "model").getBytes(UTF_16));
        assertThat(run(project.each(VALUE).setWheelDir("my wheels"), "model")).containsExactly("local");
        assertThat(index.downloadsOf("/simple/model/")).isZero();
        assertThat(failure(project.each(VALUE).setWheelDir(".."))).contains("not a directory within the project");
    }

    @Test
    void aPrebuiltEnvironmentIsUsedAsItIs() {
        project.file("requirements.txt", "--no-index\nnot-installable")
                .file("init.sh", "command -v python > $OUT/python");
        var config = project.each("sys.prefix + ' ' + __import__(item).__name__");
        assertThat(run(config.setPrebuiltEnvironment(Shell.TOOLS.toString()), "numpy"))
                .containsExactly(Shell.TOOLS + " numpy");
        assertThat(project.evidence("python")).containsExactly(Shell.TOOLS + "/bin/python");
    }

    @Test
    void anInterpreterInAVirtualEnvironmentBringsItsPackages() {
        var config = project.each("__import__(item).__name__").setPythonExecutable(Shell.TOOLS + "/bin/python");
        assertThat(run(config, "numpy")).containsExactly("numpy");
    }

    @Test
    void requiresPythonIsCheckedAndABrokenPyprojectNamesItsLine() {
        project.file("pyproject.toml", "[project]\nrequires-python = '>=3.7, <3.7.0'");
        assertThat(failure(project.each(VALUE))).contains("requires Python >=3.7, <3.7.0, but", "setPythonExecutable");
        project.file("pyproject.toml", "[project]\nname = ");
        assertThat(failure(project.each(VALUE))).contains("pyproject.toml is not valid TOML at line 2");
    }

    @Test
    void aProgramThatIsNotPythonOrTooOldIsRefusedWithTheReason() throws Exception {
        Path old = temporary.resolve("old-python");
        Files.writeString(old, """
                #!/usr/bin/env python3
                import runpy, sys
                sys.version_info = (3, 6, 15)
                sys.argv = sys.argv[2:]
                runpy.run_path(sys.argv[0], run_name='__main__')
                """);
        old.toFile().setExecutable(true);
        assertThat(failure(project.handler(Project.ECHO).setPythonExecutable(old.toString())))
                .contains("it is Python 3.6, and 3.7 or newer is needed");
        assertThat(failure(project.handler(Project.ECHO).setPythonExecutable("echo")))
                .contains("cannot use 'echo': it does not answer as Python would");
    }

    @ParameterizedTest
    @EnumSource
    void indexCredentialsReachTheIndexButNeitherLogsNorExceptions(Installer installer) {
        String url = index.url("/simple").replace("://", "://s3cret-user:s3cret-password@");
        project.file(
                        "requirements.txt",
                        "--index-url " + url + "\nabsent @ " + index.url("/${TOKEN}/absent-1-py3-none-any.whl"))
                .file("cleanup.sh", "echo " + url + "?token=s3cret-query $UV_INDEX_MINE_PASSWORD");
        var config = project.each(VALUE)
                .setInstaller(installer)
                .setEnv("TOKEN", "s3cret-token")
                .setEnv("UV_INDEX_MINE_PASSWORD", "s3cret-variable");
        try (CapturedLog stage = new CapturedLog("io.jetsnake");
                CapturedLog output = new CapturedLog("com.hazelcast.jet.python")) {
            assertThat(failure(config)).contains("/****/absent").doesNotContain("s3cret");
            assertThat(output.lines()).anyMatch(line -> line.contains("http://****@127.0.0.1"));
            assertThat(List.of(stage.lines(), output.lines()).toString()).doesNotContain("s3cret");
        }
        run(
                new Project(temporary)
                        .file("requirements.txt", "-i " + url + "\nmodel")
                        .each(VALUE)
                        .setInstaller(installer),
                "model");
        assertThat(index.lastAuthorization()).startsWith("Basic ");
    }
}
