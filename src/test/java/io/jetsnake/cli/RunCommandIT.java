package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunCommandIT extends WithProject {
    private static final String ECHO = "python-handlers/echo.py";

    @Test
    void linesComeOutInOrderAtAnyParallelism() throws Exception {
        List<String> lines = Jobs.numbers(50_000);
        Shell run = jetsnake("\uFEFF" + String.join("\r\n", lines), "run", ECHO, "--parallelism", "3");
        assertThat(run.output().lines())
                .isEqualTo(lines.stream().map(line -> "echo-" + line).toList());
        assertThat(run.err()).isEmpty();
    }

    @Test
    void aHandlersFaultShowsItsTracebackAndNoJavaStack() throws Exception {
        project.each("1 / 0");
        Shell run = jetsnake("a\n", "run", project.root().toString(), "--handler", "handler");
        assertThat(run.code()).isEqualTo(1);
        assertThat(run.err()).contains("ZeroDivisionError").doesNotContain("\tat ");
    }

    @Test
    void aMemberWithoutPythonSaysWhatToDo() throws Exception {
        List<String> command =
                List.of(System.getProperty("java.home") + "/bin/java", "-jar", "target/jetsnake-cli.jar", "run", ECHO);
        Shell run = Shell.run(Map.of("PATH", project.root().toString()), "a\n".getBytes(UTF_8), command);
        assertThat(run.code()).isEqualTo(1);
        assertThat(run.err()).contains("cannot use 'python3'", "Install Python 3.7 or newer");
    }

    private static Shell jetsnake(String input, String... arguments) throws Exception {
        List<String> command =
                Stream.concat(Stream.of("bin/jetsnake"), Stream.of(arguments)).toList();
        return Shell.run(Map.of(), input.getBytes(UTF_8), command);
    }
}
