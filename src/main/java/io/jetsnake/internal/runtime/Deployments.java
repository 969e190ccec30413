package io.jetsnake.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.Inventory;
import io.jetsnake.internal.environment.LocalFiles;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.CallbackServer;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.ForkServer;
import io.jetsnake.internal.worker.WorkerHost;
import io.jetsnake.internal.worker.WorkerHosts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Owns a stage's deployments on this machine, each with its fork server and its socket for call-backs. There is a second
 * only if the first has lost files that a new worker needs; workers that run from the first stay there.
 */
final class Deployments implements WorkerHosts {
    /** For the workers' last messages after a cancel or a failure, within the five seconds that a cancel may take. */
    private static final Duration HURRIED_DELIVERY = Duration.ofMillis(300);

    /** Cleaners of temporary files count in days. */
    private static final Duration MARK_INTERVAL = Duration.ofHours(1);

    private final StageSettings settings;
    private final Deployment.Plan plan;
    private final Callbacks callbacks;
    private final Function<Deadline, Map<String, Object>> common;
    private final CompletableFuture<Void> closing = new CompletableFuture<>();

    private final List<Deployment> deployments = new ArrayList<>();
    private final List<CallbackServer> servers = new ArrayList<>();
    private final List<WorkerHost> hosts = new CopyOnWriteArrayList<>();
    /** These three are null in a stage that never replaces a worker. */
    private @Nullable Inventory environment;

    private @Nullable Inventory project;

    private volatile @Nullable LocalFiles localFiles;

    /** @param common what every worker is told, wherever it runs; it is asked once */
    Deployments(Deployment.Plan plan, Callbacks callbacks, Function<Deadline, Map<String, Object>> common) {
        this.settings = plan.settings();
        this.plan = plan;
        this.callbacks = callbacks;
        this.common = common;
    }

    synchronized Deployments setUp() {
        Deadline deadline = deadline();
        Deployment deployment = deploy(deadline);
        plan.background().execute(() -> deployment.sweep(deadline));
        addHost(deployment, common.apply(deadline), deadline);
        localFiles = project == null ? null : LocalFiles.of(settings, plan.logs(), deadline);
        return this;
    }

    @Override
    public WorkerHost first() {
        return hosts.get(0);
    }

    @Override
    public synchronized WorkerHost forReplacement(Deadline deadline) {
        Optional<Path> missing = requireNonNull(environment).firstMissing();
        if (missing.isPresent()) {
            return setUpAgain(missing.get(), deadline);
        }
        requireNonNull(project)
                .firstMissing()
                .ifPresent(file -> plan.logs().warning("A new worker starts without " + file + ", which was removed"));
        return latest();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public synchronized Optional<WorkerHost> insteadOf(WorkerHost failed, Deadline deadline) {
        checkSameFiles(); // A file that is being rewritten is the better explanation.
        if (failed != latest()) {
            return Optional.of(latest());
        }
        return requireNonNull(environment)
                .firstMissing()
                .or(requireNonNull(project)::firstMissing)
                .map(file -> setUpAgain(file, deadline));
    }

    @Override
    public void checkSameFiles() {
        requireNonNull(localFiles).checkLinked(deadline());
    }

    /** Has a set-up that is under way give up, and clean up after itself. */
    void cancel() {
        closing.complete(null);
    }

    /** For when the workers are gone. The call-backs end before cleanup.sh runs. */
    synchronized void close(boolean succeeded) {
        try {
            hosts.stream().map(WorkerHost::forkServer).filter(Objects::nonNull).forEach(each -> each.close(succeeded));
            servers.forEach(
                    server -> server.close(succeeded ? settings.get(Setting.CLEANUP_TIMEOUT) : HURRIED_DELIVERY));
            callbacks.close();
        } finally {
            deployments.forEach(Deployment::close);
        }
    }

    private WorkerHost setUpAgain(Path missing, Deadline deadline) {
        plan.logs()
                .warning(missing + " is gone, perhaps removed by a cleaner of temporary files, so the project is set "
                        + "up again. To prevent this, name another directory in jetsnake.local.dirs");
        requireNonNull(localFiles).checkProject(deadline);
        addHost(deploy(deadline), first().settings(), deadline);
        return latest();
    }

    private Deployment deploy(Deadline deadline) {
        Deployment deployment = Deployment.create(plan, deadline);
        deployments.add(deployment);
        plan.background().execute(() -> keepMarked(deployment));
        return deployment;
    }

    private void addHost(Deployment deployment, Map<String, Object> told, Deadline deadline) {
        Map<String, Object> own = new HashMap<>(told);
        own.put("sources", deployment.sourceDirectories());
        own.put("project", deployment.projectDirectory().toString());
        if (!settings.takesStrings()
                || settings.has(Setting.PLUGIN_ID)
                || !settings.get(Setting.LOOKUP_MAPS).isEmpty()) {
            Path socket = deployment.socketDirectory().resolve("calls.sock");
            own.put("callback_socket", socket.toString());
            try {
                servers.add(
                        new CallbackServer(socket, callbacks, settings.maxItemSize(), plan.logs(), plan.background()));
            } catch (IOException e) {
                throw new Failure("cannot listen for call-backs: " + e, e);
            }
        }
        environment = settings.replacesWorkers() ? deployment.environmentFiles(deadline) : null;
        project = settings.replacesWorkers() ? deployment.projectFiles(deadline) : null;
        ForkServer forkServer = settings.get(Setting.FORK_AFTER_IMPORT) ? new ForkServer(settings, plan.logs()) : null;
        hosts.add(new WorkerHost(
                deployment.supervisor(), deployment::workerCommand, deployment.socketDirectory(), own, forkServer));
    }

    /** The first round is for what came from the cache, which may be old already. */
    private void keepMarked(Deployment deployment) {
        do {
            try {
                deployment.markUsed(Instant.now().minus(MARK_INTERVAL), deadline());
            } catch (Failure e) {
                plan.logs().stage().fine("Could not mark the stage's files as used", e);
            }
        } while (!Deadline.isDoneWithin(closing, MARK_INTERVAL));
    }

    private WorkerHost latest() {
        return hosts.get(hosts.size() - 1);
    }

    private Deadline deadline() {
        return settings.setupDeadline(closing::isDone);
    }
}
