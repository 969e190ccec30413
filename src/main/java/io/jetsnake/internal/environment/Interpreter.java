package io.jetsnake.internal.environment;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Python installation, as {@code facts.py} describes it.
 *
 * @param home the directory of the base interpreter
 * @param build tells this build from any other, wherever it is installed
 * @param library the name of its directory under {@code lib}, such as {@code python3.11}
 * @param venvPackages the packages of the virtual environment that it belongs to, if any
 */
record Interpreter(
        Path binary,
        Path home,
        String version,
        String build,
        String library,
        List<Path> venvPackages,
        List<Path> systemPackages,
        @Nullable String pipWheel) {

    static Interpreter of(Map<?, ?> facts) {
        return new Interpreter(
                Path.of(text(facts, "binary")),
                Path.of(text(facts, "home")),
                text(facts, "version"),
                text(facts, "build"),
                text(facts, "library"),
                paths(facts, "venv_packages"),
                paths(facts, "system_packages"),
                (String) facts.get("pip_wheel"));
    }

    private static String text(Map<?, ?> facts, String name) {
        return (String) requireNonNull(facts.get(name));
    }

    private static List<Path> paths(Map<?, ?> facts, String name) {
        return ((List<?>) requireNonNull(facts.get(name)))
                .stream().map(path -> Path.of((String) path)).toList();
    }
}
