package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command lines of pip and uv. */
record PackageInstaller(Setup setup, VirtualEnvironment target, Map<String, String> jobVariables, Set<String> secrets) {
    /** Undoes the settings with which pip installs elsewhere. It takes an empty variable for one that is not set. */
    static final Map<String, String> INTO_THE_ENVIRONMENT =
            Map.of("PIP_USER", "0", "PIP_TARGET", "", "PIP_PREFIX", "", "PIP_ROOT", "");

    /** With a directory of wheels, no index is asked. */
    void install(Path requirements, @Nullable Path wheels, boolean withUv) {
        List<String> arguments = new ArrayList<>(
                withUv
                        ? List.of(uv(), "pip", "install")
                        : List.of(
                                target.python().toString(),
                                target.bin().resolve("pip").toString(),
                                "install"));
        arguments.addAll(List.of("-r", requirements.toString()));
        if (wheels != null) {
            arguments.addAll(List.of("--no-index", "--find-links", wheels.toString()));
        }
        run(withUv ? "uv pip install" : "pip install", arguments);
    }

    /**
     * To uv, a lock that was made against another index than the member's is out of date. If it is up to date for its own
     * indexes, its versions and hashes are installed from the member's.
     */
    void syncLockFile(Path scratch, List<String> lockedIndexes) {
        try {
            run("uv sync", fromLockFile("sync", "--locked", "--inexact", "--no-install-project"));
        } catch (Deadline.Passed | PermanentFailure e) {
            throw e;
        } catch (Failure asLocked) {
            List<String> check = new ArrayList<>(List.of(uv(), "lock", "--check", "--offline"));
            lockedIndexes.forEach(index -> check.add("--index=" + index));
            try {
                run("uv lock --check", check);
            } catch (Deadline.Passed e) {
                throw e;
            } catch (Failure stale) {
                throw new Failure(asLocked.getMessage() + "\nIf uv.lock is out of date, run 'uv lock'.");
            }
            exportLockFile(scratch);
            run("uv pip install", List.of(uv(), "pip", "install", "--no-deps", "-r", scratch.toString()));
        }
    }

    void exportLockFile(Path requirements) {
        run(
                "uv export",
                fromLockFile("export", "--frozen", "--quiet", "--no-emit-project", "-o", requirements.toString()));
    }

    private List<String> fromLockFile(String... command) {
        List<String> arguments = new ArrayList<>(List.of(uv()));
        arguments.addAll(List.of(command));
        arguments.addAll(List.of("--no-default-groups", "--no-editable"));
        return arguments;
    }

    private void run(String name, List<String> arguments) {
        Map<String, String> variables = new HashMap<>(jobVariables);
        variables.putAll(INTO_THE_ENVIRONMENT);
        variables.putAll(Map.of(
                "VIRTUAL_ENV", target.root().toString(),
                "PATH",
                        target.bin() + ":"
                                + ProcessEnvironment.searchPath(setup.plan().variables()),
                "PYTHONUNBUFFERED", "1",
                "PYTHONIOENCODING", "utf-8",
                "PIP_NO_INPUT", "1",
                "PIP_DISABLE_PIP_VERSION_CHECK", "1"));
        variables.putAll(Map.of(
                "UV_PROJECT_ENVIRONMENT", target.root().toString(),
                "UV_PYTHON", target.python().toString(),
                "UV_PYTHON_DOWNLOADS", "never",
                "UV_COMPILE_BYTECODE", "1",
                // A hard link would let a change to our entry damage uv's own cache, and the other way round.
                "UV_LINK_MODE", "copy"));
        Map<String, String> inherited = setup.plan().variables();
        if (!inherited.containsKey("UV_CACHE_DIR")
                && !Files.isWritable(Path.of(inherited.getOrDefault("HOME", "/no/home")))) {
            variables.put("UV_CACHE_DIR", setup.directory().root().resolve("uv").toString());
        }
        Command command = new Command(arguments, setup.directory().project(), variables);
        setup.supervisor().run(name, command, setup.logs().hiding(secrets), setup.deadline());
    }

    private String uv() {
        String uv = setup.plan().member().uv();
        return Arrays.stream(
                        ProcessEnvironment.searchPath(setup.plan().variables()).split(":"))
                .map(directory -> Path.of(directory).resolve(uv))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .orElseThrow(
                        () -> new PermanentFailure("this project is installed with uv, and '" + uv + "' is not found. "
                                + "Put uv on every member's PATH, or name it in the member property jetsnake.uv"))
                .toAbsolutePath()
                .toString();
    }
}
