package io.jetsnake.internal.stage;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.logging.LoggingService;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.worker.WorkerHost;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Owns all that one execution of one stage has on this member: threads, the deployment and the workers. */
final class StageRuntime {
    /** Every step of the tear-down has its own bound; this one is for a disk or a cluster that does not answer. */
    private static final Duration TEAR_DOWN_SLACK = Duration.ofMinutes(1);

    private final StageSpec spec;
    private final String where;
    private final Logs logs;
    private final ExecutorService background;
    private final CompletableFuture<Deployment> deployment;
    private final List<WorkerSlot> slots;
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageRuntime(StageSpec spec, ProcessorSupplier.Context context) {
        this.spec = spec;
        HazelcastInstance member = context.hazelcastInstance();
        String job = Objects.requireNonNullElse(context.jobConfig().getName(), Util.idToString(context.jobId()));
        String name = job + "/" + context.vertexName();
        where = "Python stage '" + context.vertexName() + "' on member "
                + member.getCluster().getLocalMember().getAddress();
        LoggingService logging = member.getLoggingService();
        logs = new Logs(logging.getLogger("io.jetsnake"), logging.getLogger(Logs.SUBPROCESS_CATEGORY), name, List.of())
                .hidingPasswordsIn(System.getenv())
                .hidingPasswordsIn(spec.environment().variables());
        Config config = member.getConfig();
        MemberSettings settings = new MemberSettings(
                property -> Optional.ofNullable(config.getProperty(property)).orElse(System.getProperty(property)),
                System.getenv(),
                config.getJetConfig().isResourceUploadEnabled());
        background = newThreadPool("jetsnake " + name);
        deployment = CompletableFuture.supplyAsync(() -> deploy(context, settings), background);
        CompletableFuture<WorkerHost> host = deployment.thenApply(ready -> new WorkerHost(
                ready.supervisor(),
                ready::workerCommand,
                ready.socketDirectory(),
                Map.of("confined", !settings.uploadEnabled())));
        slots = IntStream.range(0, context.localParallelism())
                .mapToObj(index -> new WorkerSlot(index, spec.worker(), host, logs, background))
                .toList();
    }

    List<PythonProcessor> processors() {
        return slots.stream().map(slot -> new PythonProcessor(slot, where)).toList();
    }

    /** Stops the workers, runs cleanup.sh and removes everything. An interrupt ends the wait but not the work. */
    void close() {
        closing = true;
        Future<?> tearDown = background.submit(this::tearDown);
        if (Deadline.isDoneWithin(tearDown, spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK))) {
            Deadline.resultOf(tearDown);
        } else {
            logs.warning("Clean-up is taking too long, and goes on in the background");
        }
    }

    private Deployment deploy(ProcessorSupplier.Context context, MemberSettings settings) {
        Deployment.Plan plan = new Deployment.Plan(
                spec.environment(),
                spec.worker().module(),
                context.jobId(),
                context.localParallelism(),
                settings,
                id -> JetInternals.openAttachment(context.hazelcastInstance(), context.jobId(), id),
                spec.worker().stopTimeout(),
                logs,
                background);
        String advice = "Raise the limit with setSetupTimeout.";
        Deadline deadline = new Deadline(spec.worker().startTimeout(), advice, () -> closing);
        Deployment ready = Deployment.create(plan, deadline);
        background.execute(() -> ready.sweep(deadline));
        return ready;
    }

    private void tearDown() {
        try {
            Duration patience = spec.worker().stopTimeout().plus(TEAR_DOWN_SLACK);
            for (Future<?> stopped : slots.stream().map(WorkerSlot::cancel).toList()) {
                Deadline.isDoneWithin(stopped, patience);
            }
            // A set-up that is still running notices that it is cancelled, and cleans up after itself.
            Deadline.isDoneWithin(deployment.thenAccept(Deployment::close), patience);
        } finally {
            background.shutdown();
        }
    }

    private static ExecutorService newThreadPool(String name) {
        return new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
    }
}
