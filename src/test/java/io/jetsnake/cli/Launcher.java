package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the real {@code bin/jetsnake}, with its work and cache directories in the test's own. */
record Launcher(Path directory, Map<String, String> extra) {
    Launcher(Path directory) {
        this(directory, Map.of());
    }

    /** A value for JAVA_OPTS is added to the usual ones. */
    Launcher with(String variable, Object value) {
        Map<String, String> all = new HashMap<>(extra);
        all.put(variable, value.toString());
        return new Launcher(directory, all);
    }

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
        Map<String, String> all = new HashMap<>(extra);
        all.put("JETSNAKE_LOCAL_DIRS", directory.resolve("local").toString());
        all.put("XDG_STATE_HOME", directory.resolve("state").toString());
        all.put(
                "JAVA_OPTS",
                "-Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + extra.getOrDefault("JAVA_OPTS", ""));
        return all;
    }

    private static List<String> command(Object... arguments) {
        return Stream.concat(Stream.of("bin/jetsnake"), Stream.of(arguments).map(Object::toString))
                .toList();
    }
}
