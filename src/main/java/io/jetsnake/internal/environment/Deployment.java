package io.jetsnake.internal.environment;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.Secrets;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.Fingerprint;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A project made ready on this member: its copy, its environment, and the supervisor of its processes. */
public final class Deployment implements AutoCloseable {
    private static final int ATTEMPTS = 3;
    private static final String INIT = "init.sh";
    private static final String CLEANUP = "cleanup.sh";

    private final Plan plan;
    private final RunDirectory directory;
    private final Supervisor supervisor;
    /** Null until the environment exists, and cleanup.sh can run in it. */
    private @Nullable ProcessEnvironment environment;

    private final List<Path> directories = new ArrayList<>();
    private final List<Path> writable = new ArrayList<>();
    /** Kept, because by the time it is due a cleaner of temporary files may have removed it. */
    private Optional<byte[]> cleanupScript = Optional.empty();

    /** The files that came with the job. */
    public interface Attachments {
        InputStream open(String id) throws IOException;
    }

    /** What to deploy, for whom, and on which member. */
    public record Plan(
            StageSettings settings,
            long jobId,
            int workerCount,
            GpuDealer gpus,
            MemberSettings member,
            Attachments attachments,
            Logs logs,
            Executor background) {

        /** The member's environment, with the job's variables on top. */
        Map<String, String> variables() {
            Map<String, String> variables = new HashMap<>(member.variables());
            variables.putAll(jobVariables());
            return variables;
        }

        /** With the secrets that they name. */
        Map<String, String> jobVariables() {
            Map<String, String> variables = new HashMap<>(settings.get(Setting.VARIABLES));
            variables.replaceAll((name, value) -> Secrets.resolve(name, value, member.variables(), secret -> {}));
            return variables;
        }

        String python() {
            return settings.has(Setting.PREBUILT_ENVIRONMENT)
                    ? settings.get(Setting.PREBUILT_ENVIRONMENT) + "/bin/python"
                    : settings.find(Setting.PYTHON_EXECUTABLE).orElse(member.python());
        }
    }

    private Deployment(Plan plan, Deadline deadline) throws IOException {
        this.plan = plan;
        directory = RunDirectory.create(plan.member.localDirectories(), plan.logs);
        try {
            supervisor = directory.startSupervisor(plan.python(), plan.logs, plan.background, deadline);
        } catch (IOException | RuntimeException e) {
            directory.delete();
            throw e;
        }
    }

    /** Blocks until init.sh has run. Each attempt starts afresh, and one that fails leaves nothing behind. */
    public static Deployment create(Plan plan, Deadline deadline) {
        OperatorPolicy.check(plan.settings, plan.settings.get(Setting.HANDLER_MODULE), plan.member);
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt(plan, deadline);
            } catch (Deadline.Passed | PermanentFailure e) {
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
    public Command workerCommand(int index) {
        return new Command(
                List.of(
                        prefix().resolve("bin/python").toString(),
                        directory.launcher().toString(),
                        "worker",
                        // For ps. A process's arguments cannot hold every character in every locale.
                        plan.logs.prefix().replaceAll("[^ -~]", "?").replaceFirst("(?<=^.{200}).+", "")),
                directory.project(),
                requireNonNull(environment).forWorker(index));
    }

    /** What workers put last on their path, since nothing can be added to a prebuilt environment. */
    public List<String> sourceDirectories() {
        return PyProject.sourcesOf(directory.project())
                .filter(found -> plan.settings.has(Setting.PREBUILT_ENVIRONMENT))
                .map(Path::toString)
                .stream()
                .toList();
    }

    public Path projectDirectory() {
        return directory.project();
    }

    /** What is on disk now, and only a stranger such as a cleaner of temporary files would remove. */
    public Inventory environmentFiles(Deadline deadline) {
        return Inventory.of(directories, Set.copyOf(writable), deadline);
    }

    /** What is on disk now, and the handler may remove on purpose. */
    public Inventory projectFiles(Deadline deadline) {
        return Inventory.of(writable, Set.of(), deadline);
    }

    /** Keeps cleaners of temporary files away from what has not been read since then. */
    public void markUsed(Instant since, Deadline deadline) {
        Inventory.markUsed(directories, since, deadline);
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
            if (cleanupScript.isPresent() && !Files.exists(directory.project().resolve(CLEANUP))) {
                Files.write(Files.createDirectories(directory.project()).resolve(CLEANUP), cleanupScript.get());
            }
            runScript(
                    CLEANUP,
                    new Deadline(
                            plan.settings.get(Setting.CLEANUP_TIMEOUT),
                            "Raise the limit with setCleanupTimeout.",
                            () -> false));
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
        Deployment deployment = new Deployment(plan, deadline);
        try {
            deployment.prepare(deadline);
            return deployment;
        } catch (Throwable e) {
            deployment.close();
            throw e;
        }
    }

    private void prepare(Deadline deadline) throws IOException {
        plan.logs.activity().begin("copying the project", null);
        Sources.copyProject(plan, directory.project(), deadline);
        plan.logs.activity().begin("preparing the environment", null);
        Scripts.normalize(directory.project());
        Setup setup = new Setup(
                plan, directory, supervisor, Interpreter.await(supervisor, plan.python(), deadline), deadline);
        directory.handOverSockets(supervisor, deadline);
        PyProject pyProject = PyProject.of(directory.project());
        pyProject.checkPython(setup.interpreter());
        boolean hasInit = Files.exists(directory.project().resolve(INIT));
        Fingerprint inputs = hasInit ? inputsOfInit(deadline) : new Fingerprint();

        Cache cache = new Cache(setup);
        Sources sources = new Sources(setup, cache, new ArrayList<>());
        VirtualEnvironment venv = !plan.settings.has(Setting.PREBUILT_ENVIRONMENT)
                ? VirtualEnvironment.create(directory.venv(), setup.interpreter())
                : null;
        environment = new ProcessEnvironment(setup, prefix(), sources.addPythonPath());
        sources.addFiles();
        inputs.add(
                venv == null
                        ? prefix() + Dependencies.systemFingerprint(setup).key()
                        : new Dependencies(setup, pyProject).provide(venv, cache));

        Optional<Path> ownPackages = PyProject.sourcesOf(directory.project());
        if (venv != null && ownPackages.isPresent()) {
            venv.addSources(ownPackages.get());
        }
        for (Path linked : hasInit ? sources.linked() : List.<Path>of()) {
            inputs.addStamps(linked);
        }
        Optional<Path> kept = hasInit ? cache.shared(inputs.key(), "files kept by init.sh") : Optional.empty();
        Path keep = kept.isPresent()
                ? kept.get()
                : Files.createDirectory(directory.root().resolve("keep"));
        environment.set("JETSNAKE_CACHE", keep.toString());
        runScript(INIT, deadline);

        Stream.of(directory.root(), directory.sockets()).distinct().forEach(directories::add);
        directories.addAll(cache.inUse);
        writable.addAll(List.of(directory.project(), keep));
        Path cleanup = directory.project().resolve(CLEANUP);
        cleanupScript = Files.isRegularFile(cleanup) ? Optional.of(Files.readAllBytes(cleanup)) : Optional.empty();
    }

    /** What init.sh keeps in the cache is good only for the same project, files and variables. */
    private Fingerprint inputsOfInit(Deadline deadline) throws IOException {
        Fingerprint inputs =
                new Fingerprint().add(INIT).add(new TreeMap<>(plan.settings.get(Setting.VARIABLES)).toString());
        for (FileSource source : plan.settings.sources()) {
            inputs.add(source.name())
                    .add(Objects.requireNonNullElse(
                            source.sha256(), source.location().path()));
        }
        return plan.settings.get(Setting.PROJECT).sha256() == null
                ? inputs.addContent(directory.project(), deadline)
                : inputs;
    }

    private void runScript(String name, Deadline deadline) throws IOException {
        Path script = directory.project().resolve(name);
        if (environment != null && Files.isRegularFile(script)) {
            Command command = new Command(Scripts.commandLine(script), directory.project(), environment.forScripts());
            supervisor.run(name, command, plan.logs, deadline);
        }
    }

    private Path prefix() {
        return plan.settings.find(Setting.PREBUILT_ENVIRONMENT).map(Path::of).orElse(directory.venv());
    }
}
