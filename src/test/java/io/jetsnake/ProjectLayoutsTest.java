package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.FileServer;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithOwnMember;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Projects as uv, pip and Poetry lay them out, on members with settings of their own. */
class ProjectLayoutsTest extends WithOwnMember {
    private static final String VALUE = "__import__(item).VALUE";
    private static final String PYPROJECT =
            "[project]\nname = 'p'\nversion = '1'\nrequires-python = '>=3.8'\ndependencies = ['model']\n";

    @AutoClose
    private final FileServer index = new FileServer();

    @BeforeEach
    void publish() {
        index.publish("model", "1", "one");
    }

    @Test
    void aPackageInTheSrcLayoutImportsItselfAlsoWhereUploadsAreOff() throws Exception {
        uv("init", "--package", "--name", "scorer", "--vcs", "none");
        project.file("src/scorer/rules.py", "PREFIX = 'ok '").file("src/scorer/handler.py", """
                from scorer.rules import PREFIX
                def transform_list(items):
                    return [PREFIX + item for item in items]
                """);
        PythonServiceConfig config = project.module("scorer.handler").setPythonExecutable(Shell.TOOLS + "/bin/python");
        assertThat(run(config, "a")).containsExactly("ok a");
        assertThat(run(project.module("src.scorer.handler").setPrebuiltEnvironment(Shell.TOOLS.toString()), "a"))
                .containsExactly("ok a");

        startMember(
                false,
                "jetsnake.project.roots",
                project.root().toString(),
                "jetsnake.python",
                Shell.TOOLS + "/bin/python");
        assertThat(run(
                        new PythonServiceConfig()
                                .setBaseDir("local:" + project.root())
                                .setHandlerModule("scorer.handler"),
                        "a"))
                .containsExactly("ok a");
    }

    @Test
    void aStandardLockFileGivesItsVersions() throws Exception {
        project.file("pyproject.toml", PYPROJECT);
        uv("pip", "compile", "pyproject.toml", "-o", "pylock.toml", "--default-index", index.url("/simple"));
        index.publish("model", "2", "two");
        assertThat(run(project.each(VALUE), "model")).containsExactly("one");
    }

    @Test
    void aUvLockInstallsItsVersionsFromAMirrorUnlessItIsStale() throws Exception {
        project.file("pyproject.toml", PYPROJECT);
        try (FileServer origin = new FileServer()) {
            origin.publish("model", "1", "one");
            uv("lock", "--default-index", origin.url("/simple"));
        }
        index.publish("model", "2", "two");
        assertThat(run(project.each(VALUE).setEnv("UV_DEFAULT_INDEX", index.url("/simple")), "model"))
                .containsExactly("one");

        project.file("pyproject.toml", PYPROJECT.replace("'model'", "'model>1'"));
        assertThat(failure(project.each(VALUE).setEnv("UV_DEFAULT_INDEX", index.url("/simple"))))
                .contains("uv lock");
    }

    @Test
    void aUvLockWhoseSourceHasChangedIsStale() throws Exception {
        for (String version : List.of("1", "2")) {
            project.file(Wheels.fileName("model", version), Wheels.of("model", version, version));
        }
        String source = PYPROJECT + "[tool.uv.sources]\nmodel = {path = '%s'}\n";
        project.file("pyproject.toml", source.formatted(Wheels.fileName("model", "1")));
        uv("lock", "--offline");
        project.file("pyproject.toml", source.formatted(Wheels.fileName("model", "2")));
        assertThat(failure(project.each(VALUE))).contains("uv lock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[tool.uv.sources]\nmodel = { path = 'model' }", "[[tool.uv.index]]\nurl = 'wheels'"})
    void sourcesOfUvWithoutALockFileAreRefused(String sources) {
        project.file("pyproject.toml", PYPROJECT + sources);
        assertThat(failure(project.each(VALUE))).contains("Run 'uv lock'");
    }

    @Test
    void aPoetryProjectIsRefusedWithTheCommandThatExportsIt() {
        project.file(
                "pyproject.toml",
                "[tool.poetry]\nname = 'p'\n[tool.poetry.dependencies]\npython = '^3.9'\nmodel = '1'\n");
        assertThat(failure(project.each(VALUE))).contains("poetry export -o requirements.txt");
        project.file("pyproject.toml", PYPROJECT).file("poetry.lock", "[[package]]\nname = 'model'\nversion = '1'\n");
        assertThat(failure(project.each(VALUE))).contains("poetry export -o requirements.txt");
        project.file("requirements.txt", index.indexOption() + "model==1");
        assertThat(run(project.each(VALUE), "model")).containsExactly("one");
    }

    @Test
    void pipInstallsIntoTheJobWhateverItsVariablesSayAndDataFilesAreUnderThePrefix() {
        Path outside = temporary.resolve("outside");
        PythonServiceConfig config = project.file("requirements.txt", index.indexOption() + "model")
                .file("init.sh", "printf + >> $VIRTUAL_ENV/share/model/value.txt")
                .each("open(f'{sys.prefix}/share/{item}/value.txt').read() + " + VALUE)
                .setEnv("PIP_USER", "1")
                .setEnv("PIP_TARGET", outside.toString())
                .setEnv("PYTHONUSERBASE", outside.toString());
        assertThat(run(config, "model")).containsExactly("one+one");
        assertThat(run(config, "model")).containsExactly("one+one");
        assertThat(index.downloadsOf("/" + Wheels.fileName("model", "1"))).isOne();
        assertThat(outside).doesNotExist();
    }

    private void uv(String... arguments) throws Exception {
        Shell.run(Stream.of(
                                List.of(
                                        Shell.TOOLS + "/bin/uv",
                                        "--directory",
                                        project.root().toString()),
                                List.of(arguments),
                                List.of("--python", Shell.TOOLS + "/bin/python"))
                        .flatMap(List::stream)
                        .toArray(String[]::new))
                .output();
    }
}
