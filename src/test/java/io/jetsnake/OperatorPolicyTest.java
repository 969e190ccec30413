package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.WithOwnMember;
import java.nio.file.Files;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On a member without resource upload, a job can run the operator's projects and nothing else. */
class OperatorPolicyTest extends WithOwnMember {
    private static final String REFUSED = "resource upload is disabled on this member";

    @BeforeEach
    void installAProject() {
        project.file(
                        "scoring/handler.py",
                        "from subprocess import run\ndef shout(items): return map(str.upper, items)\n" + Project.ECHO)
                .file("scoring/init.sh", "touch made-by-init");
        startMember(false, "jetsnake.project.roots", "/no/such/root," + project.root());
    }

    @Test
    void aProjectUnderARootRunsInAPrivateCopy() {
        assertThat(run(local("/scoring", "handler"), "a")).containsExactly("echo-a");
        assertThat(run(local("/scoring", "handler").setHandlerFunction("shout"), "a"))
                .containsExactly("A");
        assertThat(run(
                        new PythonServiceConfig().setHandlerFile("local:" + project.root() + "/scoring/handler.py"),
                        "a"))
                .containsExactly("echo-a");
        assertThat(project.root().resolve("scoring/made-by-init")).doesNotExist();
    }

    @Test
    void noPathLeadsOutOfTheRootsOrIntoAnEnvironment() throws Exception {
        Project outside = new Project(temporary).file("handler.py", Project.ECHO);
        Files.createSymbolicLink(project.root().resolve("link"), outside.root());
        project.file("venv/pyvenv.cfg", "").file("venv/lib/handler.py", Project.ECHO);
        for (String path :
                List.of("/../" + outside.root().getFileName(), "/link", "/venv/lib", "/absent", "-sibling")) {
            assertThat(failure(local(path, "handler"))).contains(REFUSED, "jetsnake.project.roots");
        }
        startMember(false);
        assertThat(failure(local("/scoring", "handler"))).contains(REFUSED, "jetsnake.project.roots");
    }

    @Test
    void theJobCannotChooseWhatElseRuns() {
        List<UnaryOperator<PythonServiceConfig>> choices = List.of(
                config -> config.setPythonExecutable("python3"),
                config -> config.setPrebuiltEnvironment("/usr"),
                config -> config.setInstaller(Installer.UV),
                config -> config.setWheelDir("."),
                config -> config.setCacheMode(CacheMode.REFRESH),
                config -> config.setEnv("PYTHONSTARTUP", "x"),
                config -> config.addPythonPath("local:" + project.root()),
                config -> config.addFile("x", "local:" + project.root()),
                config -> config.addFile("x", "http://127.0.0.1:1/x"));
        for (var choice : choices) {
            assertThat(failure(choice.apply(local("/scoring", "handler")))).contains(REFUSED);
        }
    }

    @Test
    void theHandlerMustBeTheProjectsOwn() {
        Project outside = new Project(temporary).file("evil.py", "open('$OUT/imported', 'w')\n" + Project.ECHO);
        String marker = outside.out().resolve("ran").toString();
        for (PythonServiceConfig config : List.of(
                local("/scoring", "subprocess").setHandlerFunction("run"),
                local("/scoring", "handler").setHandlerFunction("run"),
                local("/scoring", outside.root() + "/evil"))) {
            assertThat(Jobs.failure(start(config, "touch", marker))).contains(REFUSED);
        }
        assertThat(outside.out()).isEmptyDirectory();
    }

    private PythonServiceConfig local(String path, String module) {
        return new PythonServiceConfig()
                .setBaseDir("local:" + project.root() + path)
                .setHandlerModule(module);
    }
}
