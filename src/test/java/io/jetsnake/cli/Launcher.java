package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the real {@code bin/jetsnake}, with its work and cache directories in the test's own. */
record Launcher(Path directory) {
    Shell run(String input, Object... arguments) throws IOException, InterruptedException {
        return Shell.run(variables(), input.getBytes(UTF_8), command(arguments));
    }

    /** Its standard error goes to the file {@code stderr}. */
    Process start(Object... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command(arguments))
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        directory.resolve("stderr").toFile()));
        builder.environment().putAll(variables());
        return builder.start();
    }

    private Map<String, String> variables() {
        return Map.of(
                "JETSNAKE_LOCAL_DIRS",
                directory.resolve("local").toString(),
                "JAVA_OPTS",
                "-Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    }

    private static List<String> command(Object... arguments) {
        return Stream.concat(Stream.of("bin/jetsnake"), Stream.of(arguments).map(Object::toString))
                .toList();
    }
}
