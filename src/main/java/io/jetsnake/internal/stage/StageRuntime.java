package io.jetsnake.internal.stage;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.logging.LoggingService;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.Source;
import io.jetsnake.internal.worker.CallbackServer;
import io.jetsnake.internal.worker.Template;
import io.jetsnake.internal.worker.WorkerHost;
import io.jetsnake.internal.worker.WorkerSlot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Owns all that one execution of one stage has on this member: threads, the deployment and the workers. */
final class StageRuntime {

    /** Every step of the tear-down has its own bound; this one is for a disk or a cluster that does not answer. */
    private static final Duration TEAR_DOWN_SLACK = Duration.ofMinutes(1);
    /** For the workers' last messages after a cancel or a failure, within the five seconds that a cancel may take. */
    private static final Duration HURRIED_DELIVERY = Duration.ofMillis(300);

    private final StageSpec spec;
    private final ProcessorSupplier.Context context;
    private final Logs logs;
    private final ExecutorService background;
    private final @Nullable PluginClient plugin;
    private final CompletableFuture<Deployment> deployment;
    private final @Nullable Template template;
    private final List<WorkerSlot> slots;
    private volatile @Nullable CallbackServer callbacks;
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageRuntime(StageSpec spec, ProcessorSupplier.Context context) {
        this.spec = spec;
        this.context = context;
        String name = jobName() + "/" + context.vertexName();
        LoggingService logging = context.hazelcastInstance().getLoggingService();
        logs = new Logs(
                        logging.getLogger(Logs.STAGE_CATEGORY),
                        logging.getLogger(Logs.SUBPROCESS_CATEGORY),
                        name,
                        List.of())
                .hidingPasswordsIn(System.getenv())
                .hidingPasswordsIn(spec.environment().variables());
        background = newThreadPool("jetsnake " + name, context.classLoader());
        plugin = spec.pluginId() == null ? null : new PluginClient(context, spec.pluginId(), background);
        Deadline deadline = spec.worker().setupDeadline(() -> closing);
        deployment = CompletableFuture.supplyAsync(() -> deploy(deadline), background);
        CompletableFuture<WorkerHost> host = deployment.thenApplyAsync(ready -> host(ready, deadline), background);
        template = spec.worker().forkAfterImport() ? new Template(spec.worker(), logs) : null;
        slots = IntStream.range(0, context.localParallelism())
                .mapToObj(index -> new WorkerSlot(index, spec.worker(), host, template, logs, background))
                .toList();
    }

    List<PythonProcessor> processors() {
        String where = "Python stage '" + context.vertexName() + "' on member " + address();
        return IntStream.range(0, slots.size())
                .mapToObj(index ->
                        new PythonProcessor(spec, slots.get(index), where, new PluginReporter(plugin, index == 0)))
                .toList();
    }

    /** Stops the workers, runs cleanup.sh and removes everything. An interrupt ends the wait but not the work. */
    void close(boolean succeeded) {
        closing = true;
        Future<?> tearDown = background.submit(() -> tearDown(succeeded));
        if (Deadline.isDoneWithin(tearDown, spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK))) {
            Deadline.resultOf(tearDown);
        } else {
            logs.warning("Clean-up is taking too long, and goes on in the background");
        }
    }

    private Deployment deploy(Deadline deadline) {
        Config config = context.hazelcastInstance().getConfig();
        MemberSettings member = new MemberSettings(config::getProperty, System.getenv(), isUploadEnabled());
        Deployment.Plan plan = new Deployment.Plan(
                spec.environment(),
                spec.worker().module(),
                context.jobId(),
                context.localParallelism(),
                member,
                id -> JetInternals.openAttachment(context.hazelcastInstance(), context.jobId(), id),
                spec.worker().stopTimeout(),
                logs,
                background);
        Deployment ready = Deployment.create(plan, deadline);
        background.execute(() -> ready.sweep(deadline));
        return ready;
    }

    private WorkerHost host(Deployment ready, Deadline deadline) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("confined", !isUploadEnabled());
        settings.put("has_plugin", plugin != null);
        settings.put("parameters", spec.parameters());
        settings.put(
                "files", spec.environment().files().stream().map(Source::name).toList());
        settings.put("first_worker_index", context.memberIndex() * context.localParallelism());
        settings.put(
                "context",
                Map.of(
                        "job_name", jobName(),
                        "job_id", Util.idToString(context.jobId()),
                        "stage_name", context.vertexName(),
                        "member", address().getHost() + ":" + address().getPort(),
                        "user", spec.user(),
                        "worker_count", context.totalParallelism(),
                        "local_worker_count", context.localParallelism(),
                        "plugin_settings", plugin == null ? Map.of() : plugin.start(deadline)));
        if (plugin != null || !spec.lookupMaps().isEmpty()) {
            Path socket = ready.socketDirectory().resolve("calls.sock");
            settings.put("callback_socket", socket.toString());
            try {
                callbacks = new CallbackServer(
                        socket,
                        new Callbacks(spec, context, plugin),
                        spec.worker().maxItemSize(),
                        logs,
                        background);
            } catch (IOException e) {
                throw new Failure("cannot listen for call-backs: " + e, e);
            }
        }
        return new WorkerHost(ready.supervisor(), ready::workerCommand, ready.socketDirectory(), settings);
    }

    private void tearDown(boolean succeeded) {
        try {
            Duration patience = spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK);
            for (Future<?> stopped : slots.stream().map(WorkerSlot::cancel).toList()) {
                Deadline.isDoneWithin(stopped, patience);
            }
            if (template != null) {
                template.close(succeeded);
            }
            CallbackServer server = callbacks;
            if (server != null) {
                server.close(succeeded ? spec.worker().stopTimeout() : HURRIED_DELIVERY);
            }
            // A set-up that is still running notices that it is cancelled, and cleans up after itself.
            Future<?> removed = deployment.thenAcceptAsync(Deployment::close, background);
            if (plugin != null) {
                plugin.close();
            }
            Deadline.isDoneWithin(removed, patience);
        } finally {
            background.shutdown();
        }
    }

    private String jobName() {
        return Objects.requireNonNullElse(context.jobConfig().getName(), Util.idToString(context.jobId()));
    }

    private Address address() {
        return context.hazelcastInstance().getCluster().getLocalMember().getAddress();
    }

    private boolean isUploadEnabled() {
        return context.hazelcastInstance().getConfig().getJetConfig().isResourceUploadEnabled();
    }

    /** After its shutdown, a straggler's follow-up runs on the straggler's own thread. */
    private static ExecutorService newThreadPool(String name, ClassLoader jobClassLoader) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> {
                    Thread thread = new Thread(task, name);
                    thread.setDaemon(true);
                    thread.setContextClassLoader(jobClassLoader);
                    return thread;
                },
                (task, pool) -> task.run());
    }
}
