package io.jetsnake.internal.stage;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.logging.LoggingService;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.worker.WorkerSlot;
import io.jetsnake.internal.worker.WorkerSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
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

    private final StageSpec spec;
    private final ProcessorSupplier.Context context;
    private final Logs logs;
    private final ExecutorService background;
    private final @Nullable PluginClient plugin;
    private final StageHosts hosts;
    private final List<WorkerSlot> slots;
    private final List<PythonProcessor> processors;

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
        boolean callsBack =
                plugin != null || !spec.lookupMaps().isEmpty() || spec.worker().kind() != WorkerSpec.Kind.STRINGS;
        hosts = new StageHosts(
                spec, plan(), callsBack ? new Callbacks(spec, context, plugin, logs) : null, this::settings);
        CompletableFuture<StageHosts> setUp = CompletableFuture.supplyAsync(hosts::setUp, background);
        slots = IntStream.range(0, context.localParallelism())
                .mapToObj(index -> new WorkerSlot(index, spec.worker(), setUp, logs, background))
                .toList();
        String where = "Python stage '" + context.vertexName() + "' on member " + address();
        processors = IntStream.range(0, slots.size())
                .mapToObj(index ->
                        new PythonProcessor(spec, slots.get(index), where, new PluginReporter(plugin, index == 0)))
                .toList();
    }

    /** Waits until every worker has imported the handler, or the start is called off here or elsewhere. */
    void awaitWorkers() {
        StartNotice notice = new StartNotice(context);
        while (true) {
            int starting = -1;
            try {
                for (int index = 0; index < processors.size(); index++) {
                    starting = processors.get(index).start() ? starting : index;
                }
            } catch (JetException e) {
                if (!closing) {
                    notice.postFailure(e);
                    throw e;
                }
            }
            if (closing) { // A member has left, and Jet decides whether the job starts again.
                throw new CancellationException();
            }
            if (starting < 0) {
                return;
            }
            slots.get(starting).awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS));
            notice.throwIfPosted();
        }
    }

    List<PythonProcessor> processors() {
        return processors;
    }

    /** Stops the workers, runs cleanup.sh and removes everything. An interrupt ends the wait but not the work. */
    void close(boolean succeeded) {
        closing = true;
        hosts.cancel();
        Future<?> tearDown = background.submit(() -> tearDown(succeeded));
        if (Deadline.isDoneWithin(tearDown, spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK))) {
            Deadline.resultOf(tearDown);
        } else {
            logs.warning("Clean-up is taking too long, and goes on in the background");
        }
    }

    private Deployment.Plan plan() {
        Config config = context.hazelcastInstance().getConfig();
        MemberSettings member = new MemberSettings(config::getProperty, System.getenv(), isUploadEnabled());
        return new Deployment.Plan(
                spec.environment(),
                spec.worker().module(),
                context.jobId(),
                context.localParallelism(),
                member,
                id -> JetInternals.openAttachment(context.hazelcastInstance(), context.jobId(), id),
                spec.worker().stopTimeout(),
                logs,
                background);
    }

    private Map<String, Object> settings(Deadline deadline) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("confined", !isUploadEnabled());
        settings.put("has_plugin", plugin != null);
        settings.put("parameters", spec.parameters());
        settings.put(
                "files",
                spec.environment().files().stream().map(FileSource::name).toList());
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
        return settings;
    }

    private void tearDown(boolean succeeded) {
        try {
            Duration patience = spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK);
            for (Future<?> stopped : slots.stream().map(WorkerSlot::cancel).toList()) {
                Deadline.isDoneWithin(stopped, patience);
            }
            hosts.close(succeeded, plugin == null ? () -> {} : plugin::close);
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
