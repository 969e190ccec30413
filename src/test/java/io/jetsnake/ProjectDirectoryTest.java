package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.run;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What arrives on a member, and what is run there. */
class ProjectDirectoryTest extends WithProject {
    private static final String LISTING = """
            import os
            found = sorted(os.path.join(d, n)[2:] for d, ds, fs in os.walk('.') for n in ds + fs if 'pycache' not in d + n)
            def transform_list(items):
                return [' '.join(found)]
            """;

    @Test
    void hiddenFilesVersionControlEnvironmentsAndCachesStayHome() throws Exception {
        for (String name :
                List.of(".env", "sub/.secret", ".git/HEAD", ".hg/x", "env/pyvenv.cfg", "conda/conda-meta/x")) {
            project.file(name, "");
        }
        project.file(".config/kept", "").file("sub/__pycache__/stale.pyc", "");
        project.file("init.sh", "test ! -e sub/__pycache__");
        Files.createDirectory(project.root().resolve("empty"));
        assertThat(run(project.handler(LISTING), "a"))
                .containsExactly(".config .config/kept empty handler.py init.sh sub");
    }

    @Test
    void executeBitsAndLinkedContentArrive() throws Exception {
        Project outside = new Project(temporary).file("data/model.txt", "weights");
        Files.createSymbolicLink(
                project.root().resolve("linked"), outside.root().resolve("data"));
        Files.createSymbolicLink(project.root().resolve("model"), outside.root().resolve("data/model.txt"));
        project.file("tool", "#!/bin/sh\n").root().resolve("tool").toFile().setExecutable(true);
        var config = project.each("f'{os.access(item, os.X_OK)} {os.path.islink(item)} {open(item).read(7)}'");
        assertThat(run(config, "tool", "model", "linked/model.txt"))
                .containsExactly("True False #!/bin/", "False False weights", "False False weights");
    }

    @Test
    void aHandlerFileIgnoresItsNeighbours() {
        project.file("handler.py", LISTING).file("init.sh", "exit 1").file("requirements.txt", "no such thing");
        assertThat(run(new PythonServiceConfig().setHandlerFile(project.root() + "/handler.py"), "a"))
                .containsExactly("handler.py");
    }

    @Test
    void oneJobConfigServesSeveralPipelines() {
        JobConfig shared = new JobConfig();
        List<String> results = Jobs.newList();
        for (String item : List.of("a", "b")) {
            Jobs.start(Jobs.member(), List.of(item), Jobs.oneWorker(project.handler(Project.ECHO)), results, shared)
                    .join();
            System.gc();
        }
        assertThat(results).containsExactly("echo-a", "echo-b");
    }

    @Test
    void requirementsAreInstalledBeforeInitWhichMayInstallMore() {
        project.file("wheels/" + Wheels.fileName("first", "1"), Wheels.of("first", "1", "one"))
                .file(Wheels.fileName("second", "1"), Wheels.of("second", "1", "two"))
                .file("requirements.txt", "# a comment\n./wheels/" + Wheels.fileName("first", "1"))
                .file("init.sh", "set -e\npython -c 'import first'\npip install --no-index second-*.whl");
        var config =
                project.each("__import__(item).VALUE + str(__import__(item).__file__.startswith(sys.base_prefix))");
        assertThat(run(config, "first", "second")).containsExactly("oneFalse", "twoFalse");
    }

    @Test
    void theEnvironmentSeesSystemPackagesAndInstallsOnlyWhatIsLacking() throws Exception {
        String systemPip = Shell.run("python3", "-c", "import pip; print(pip.__file__)")
                .output()
                .strip();
        project.file("requirements.txt", "--no-index\npip\n");
        assertThat(run(project.each("__import__(item).__file__"), "pip")).containsExactly(systemPip);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing yet\n\n", "\uFEFF# saved on Windows\r\n  \r\n"})
    void withoutRequirementsPipIsNeitherRunNorInstalled(String requirements) {
        project.file("requirements.txt", requirements)
                .file("init.sh", "ls $VIRTUAL_ENV/lib/*/site-packages > $OUT/packages");
        try (CapturedLog log = new CapturedLog("com.hazelcast.jet.python")) {
            assertThat(run(project.handler(Project.ECHO), "a")).containsExactly("echo-a");
            assertThat(log.lines()).isEmpty();
        }
        assertThat(project.evidence("packages")).isNotEmpty().noneMatch(name -> name.startsWith("pip"));
    }

    @Test
    void scriptsRunOnceWhateverTheParallelismInTheProjectWithTheVenvActive() {
        String script = "echo $(command -v python) $(command -v pip) $(ls handler.py) $VIRTUAL_ENV >> $OUT/runs";
        var config = project.file("init.sh", script).file("cleanup.sh", script).each("sys.prefix");
        String venv = run(Jobs.member(), List.of("a"), Jobs.workers(config, 3)).get(0);
        String expected = venv + "/bin/python " + venv + "/bin/pip handler.py " + venv;
        assertThat(project.evidence("runs")).containsExactly(expected, expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[[ -n $BASH_VERSION ]] && echo ran > $OUT/init\n",
                "#!/usr/bin/env python\nopen('$OUT/init', 'w').write('ran')\n",
                "#! /bin/sh -e \necho ran > $OUT/init\n",
                "#!/bin/bash\r\n\r\nif true; then\r\n  . ./helper.sh\r\nfi\r\n",
                "\uFEFF#!/usr/bin/env python\r\nopen('$OUT/init', 'w').write('ran')\r\n"
            })
    void scriptsRunByTheirShebangOrUnderBashHoweverTheyWereSaved(String script) {
        project.file("init.sh", script).file("helper.sh", "\uFEFF\r\necho ran > $OUT/init\r\n");
        run(project.handler(Project.ECHO), "a");
        assertThat(project.evidence("init")).containsExactly("ran");
    }

    @Test
    void aScriptInUtf16IsRefusedByName() {
        project.file("init.sh", "echo hello\r\n".getBytes(UTF_16));
        assertThat(failure(project.handler(Project.ECHO), "a")).contains("init.sh", "Save it as UTF-8");
    }

    @Test
    void setUpGetsThreeFreshAttemptsWithCleanupAfterEach() {
        project.file("cleanup.sh", "echo cleanup >> $OUT/log").file("init.sh", """
                        test -e stale && echo stale >> $OUT/log
                        touch stale
                        echo init >> $OUT/log
                        test $(grep -c init $OUT/log) = 3
                        """);
        assertThat(run(project.handler(Project.ECHO), "a")).containsExactly("echo-a");
        assertThat(project.evidence("log")).containsExactly("init", "cleanup", "init", "cleanup", "init", "cleanup");
    }

    @Test
    void aScriptThatKeepsFailingFailsTheJobWithItsLastOutput() {
        project.file("init.sh", "echo init >> $OUT/log; seq 1000; echo no model here >&2; exit 7");
        assertThat(failure(project.handler(Project.ECHO), "a"))
                .contains("Python stage 'mapUsingPythonBatch' on member [127.0.0.1]:")
                .contains("init.sh exited with code 7", "1000\nno model here");
        assertThat(project.evidence("log")).hasSize(3);
    }

    @Test
    void aFailingInstallShowsPipsOutput() {
        project.file("requirements.txt", "--no-index\nno-such-package\n");
        assertThat(failure(project.handler(Project.ECHO), "a"))
                .contains("pip install exited with code 1", "No matching distribution found for no-such-package");
    }

    @Test
    void cleanupRunsAfterAFailure() {
        failure(project.file("cleanup.sh", "echo ran >> $OUT/cleanup").each("1 / 0"), "a");
        assertThat(project.evidence("cleanup")).containsExactly("ran");
    }

    @Test
    void aFailingCleanupIsOnlyAWarning() {
        project.file("cleanup.sh", "echo disk on fire; exit 3");
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(run(project.handler(Project.ECHO), "a")).containsExactly("echo-a");
            assertThat(log.await("cleanup.sh exited with code 3"))
                    .startsWith("WARNING")
                    .contains("disk on fire");
        }
    }
}
