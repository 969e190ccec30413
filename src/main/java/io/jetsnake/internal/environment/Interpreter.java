package io.jetsnake.internal.environment;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Supervisor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    static final String HOW_TO_CHOOSE =
            "The interpreter comes from setPrebuiltEnvironment, setPythonExecutable, the member property "
                    + "jetsnake.python or JETSNAKE_PYTHON, and is otherwise python3 on the member's PATH";

    /** The interpreter that the supervisor was started with, under the name that the user knows. */
    static Interpreter await(Supervisor supervisor, String name, Deadline deadline) {
        try {
            return of(supervisor.awaitInterpreterFacts(deadline));
        } catch (Deadline.Passed e) {
            throw e;
        } catch (Failure e) {
            throw unusable(name, Failure.describe(e));
        }
    }

    static PermanentFailure unusable(String name, String reason) {
        return new PermanentFailure("cannot use '" + name + "': " + reason
                + ". Install Python 3.7 or newer on every member. " + HOW_TO_CHOOSE);
    }

    /** Every directory of packages that an environment of ours sees besides its own. */
    List<Path> packages() {
        return Stream.concat(venvPackages.stream(), systemPackages.stream()).toList();
    }

    private static Interpreter of(Map<?, ?> facts) {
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
