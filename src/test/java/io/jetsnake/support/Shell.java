package io.jetsnake.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;

/** A finished run of a program. */
public record Shell(int code, String out, String err) {
    /** The virtual environment with pytest, NumPy and the like, which the build installs. */
    public static final Path TOOLS = Path.of(".venv").toAbsolutePath();

    public static Shell run(String... command) throws IOException, InterruptedException {
        return run(Map.of(), new byte[0], List.of(command));
    }

    public static Shell run(Map<String, String> variables, byte[] input, List<String> command)
            throws IOException, InterruptedException {
        Path in = Files.write(Files.createTempFile("shell", ".in"), input);
        Path out = Files.createTempFile("shell", ".out");
        Path err = Files.createTempFile("shell", ".err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(variables);
        Process process = builder.start();
        try {
            if (!process.waitFor(10, TimeUnit.MINUTES)) {
                throw new AssertionError(command + " did not end: " + Files.readString(err));
            }
            return new Shell(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
            for (Path file : List.of(in, out, err)) {
                Files.delete(file);
            }
        }
    }

    /** Runs one of the JDK's, which must succeed. */
    public static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    /** Standard output, of a run that must have succeeded. */
    public String output() {
        if (code != 0) {
            throw new AssertionError("Exit code " + code + ":\n" + out + err);
        }
        return out;
    }
}
