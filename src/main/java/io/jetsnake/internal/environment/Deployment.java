package io.jetsnake.internal.environment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A project made ready on this member: its copy, its environment, and the supervisor of its processes. */
public final class Deployment implements AutoCloseable {
    private static final int ATTEMPTS = 3;

    private final Plan plan;
    private final RunDirectory directory;
    private final Path launcher;
    private final Supervisor supervisor;
    /** Null until the environment exists, and cleanup.sh can run in it. */
    private @Nullable VirtualEnvironment venv;

    /** Fills the empty project directory. */
    public interface ProjectSource {
        void copyTo(Path directory, Deadline deadline) throws IOException;
    }

    /** What to deploy, and where. The variables are the member's environment. */
    public record Plan(
            ProjectSource project,
            String python,
            Path workDirectory,
            Map<String, String> variables,
            Duration cleanupTimeout,
            Logs logs,
            Executor background) {}

    private Deployment(Plan plan) throws IOException {
        this.plan = plan;
        directory = RunDirectory.create(plan.workDirectory);
        try {
            launcher = PythonLibrary.install(directory.library());
            supervisor = startSupervisor(plan, launcher, directory);
        } catch (IOException | RuntimeException e) {
            directory.delete();
            throw e;
        }
    }

    /** Blocks until init.sh has run. Each attempt starts afresh, and one that fails leaves nothing behind. */
    public static Deployment create(Plan plan, Deadline deadline) {
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt(plan, deadline);
            } catch (Deadline.Passed | UnusablePython e) {
                throw e;
            } catch (IOException | Failure e) {
                if (attempt == ATTEMPTS) {
                    throw new Failure(
                            "set-up failed " + ATTEMPTS + " times. In the last attempt, " + Failure.describe(e));
                }
                plan.logs.warning("Set-up attempt " + attempt + " failed: " + Failure.describe(e));
            }
        }
    }

    public Supervisor supervisor() {
        return supervisor;
    }

    /** A directory that only the member's user can enter, with a path short enough for sockets. */
    public Path socketDirectory() {
        return directory.sockets();
    }

    /** Lacks only the last argument, the socket to connect to. */
    public Command workerCommand() {
        return command(List.of(environment().python().toString(), launcher.toString(), "worker"));
    }

    /** Removes what crashed members left next to our directory. */
    public void sweep(Deadline deadline) {
        try {
            directory.sweepNeighbours(supervisor, deadline);
        } catch (IOException | Failure e) {
            plan.logs.stage().fine("Could not sweep leftover directories", e);
        }
    }

    /** Runs cleanup.sh, then ends every process and removes every file. Faults are only logged. */
    @Override
    public void close() {
        try {
            if (venv != null) {
                String advice = "Raise the limit with setCleanupTimeout.";
                runScript("cleanup.sh", new Deadline(plan.cleanupTimeout, advice, () -> false));
            }
        } catch (IOException | Failure e) {
            plan.logs.warning(Failure.describe(e));
        } finally {
            supervisor.close();
            try {
                directory.delete();
            } catch (IOException e) {
                plan.logs.warning("Could not remove " + directory.root() + ": " + e);
            }
        }
    }

    private static Deployment attempt(Plan plan, Deadline deadline) throws IOException {
        deadline.check("set-up");
        Deployment deployment = new Deployment(plan);
        try {
            deployment.prepare(deadline);
            return deployment;
        } catch (Throwable e) {
            deployment.close();
            throw e;
        }
    }

    private static Supervisor startSupervisor(Plan plan, Path launcher, RunDirectory directory) {
        try {
            return Supervisor.start(plan.python, launcher, directory.root(), plan.background);
        } catch (IOException e) {
            throw new UnusablePython(plan.python, Failure.describe(e.getCause() == null ? e : e.getCause()));
        }
    }

    private void prepare(Deadline deadline) throws IOException {
        Files.createDirectory(directory.project());
        plan.project.copyTo(directory.project(), deadline);
        Scripts.normalize(directory.project());
        Interpreter interpreter = awaitInterpreter(deadline);
        if (!directory.sockets().equals(directory.root())) {
            supervisor.own(directory.sockets());
            if (supervisor.tryLock(directory.sockets(), true, deadline).isEmpty()) {
                throw new IOException(directory.sockets() + " has disappeared");
            }
        }
        venv = VirtualEnvironment.create(directory.venv(), interpreter);
        installRequirements(deadline);
        runScript("init.sh", deadline);
    }

    private Interpreter awaitInterpreter(Deadline deadline) {
        try {
            return Interpreter.of(supervisor.awaitInterpreterFacts(deadline));
        } catch (Deadline.Passed e) {
            throw e;
        } catch (Failure e) {
            throw new UnusablePython(plan.python, Failure.describe(e));
        }
    }

    private void installRequirements(Deadline deadline) throws IOException {
        Path file = directory.project().resolve("requirements.txt");
        String text = Files.isRegularFile(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
        if (text.replace("\uFEFF", "")
                .lines()
                .map(String::strip)
                .allMatch(line -> line.isEmpty() || line.startsWith("#"))) {
            return;
        }
        String pip = environment().bin().resolve("pip").toString();
        List<String> arguments = List.of(
                environment().python().toString(),
                pip,
                "install",
                "--no-input",
                "--disable-pip-version-check",
                "-r",
                "requirements.txt");
        supervisor.run("pip install", command(arguments), plan.logs.outputOf("pip"), deadline);
    }

    private void runScript(String name, Deadline deadline) throws IOException {
        Path script = directory.project().resolve(name);
        if (Files.isRegularFile(script)) {
            supervisor.run(name, command(Scripts.commandLine(script)), plan.logs.outputOf(name), deadline);
        }
    }

    private Command command(List<String> arguments) {
        Map<String, String> variables = new HashMap<>();
        variables.put("VIRTUAL_ENV", environment().root().toString());
        variables.put(
                "PATH",
                environment().bin() + File.pathSeparator + plan.variables.getOrDefault("PATH", "/usr/bin:/bin"));
        String inherited = plan.variables.getOrDefault("PYTHONPATH", "");
        variables.put("PYTHONPATH", directory.library() + (inherited.isEmpty() ? "" : File.pathSeparator + inherited));
        variables.put("PYTHONUNBUFFERED", "1");
        variables.put("PYTHONIOENCODING", "utf-8:backslashreplace");
        return new Command(arguments, directory.project(), variables);
    }

    private VirtualEnvironment environment() {
        return requireNonNull(venv);
    }

    /** Not worth a second attempt. */
    private static final class UnusablePython extends Failure {
        UnusablePython(String python, String reason) {
            super("cannot use '" + python + "': " + reason + ". Install Python 3.7 or newer on every member, "
                    + "as python3 on the member's PATH");
        }
    }
}
