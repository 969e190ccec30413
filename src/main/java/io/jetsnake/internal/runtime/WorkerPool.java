package io.jetsnake.internal.runtime;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Owns all that one stage has on this machine: its threads, its deployments with their templates and call-backs, and a
 * slot for each worker. A {@link Dispatcher} moves items through a slot.
 */
public final class WorkerPool {
    /** Every step of the tear-down has its own bound; this one is for a disk or a cluster that does not answer. */
    private static final Duration TEAR_DOWN_SLACK = Duration.ofMinutes(1);

    private final StageSettings settings;
    private final Placement placement;
    private final Callbacks callbacks;
    private final Logs logs;
    private final ExecutorService background;
    private final Deployments deployments;
    private final List<WorkerSlot> slots;

    /** Returns at once; set-up goes on in the background. */
    public WorkerPool(StageSettings settings, Placement placement, Callbacks callbacks) {
        this.settings = settings;
        this.placement = placement;
        this.callbacks = callbacks;
        logs = placement
                .logs()
                .hidingPasswordsIn(placement.member().variables())
                .hidingPasswordsIn(settings.get(Setting.VARIABLES));
        background = newThreadPool("jetsnake " + logs.prefix(), placement.classLoader());
        Deployment.Plan plan = new Deployment.Plan(
                settings,
                placement.jobId(),
                placement.workerCount(),
                placement.member(),
                placement.attachments(),
                logs,
                background);
        deployments = new Deployments(plan, callbacks, this::toldToEveryWorker);
        CompletableFuture<Deployments> setUp = CompletableFuture.supplyAsync(deployments::setUp, background);
        slots = IntStream.range(0, placement.workerCount())
                .mapToObj(index -> new WorkerSlot(index, settings, setUp, logs, background))
                .toList();
    }

    public List<WorkerSlot> slots() {
        return slots;
    }

    /** Stops the workers, runs cleanup.sh and removes everything. An interrupt ends the wait but not the work. */
    public void close(boolean succeeded) {
        deployments.cancel();
        Future<?> tearDown = background.submit(() -> tearDown(succeeded));
        if (Deadline.isDoneWithin(tearDown, patience())) {
            Deadline.resultOf(tearDown);
        } else {
            logs.warning("Clean-up is taking too long, and goes on in the background");
        }
    }

    private Map<String, Object> toldToEveryWorker(Deadline deadline) {
        Map<String, Object> context = new HashMap<>(placement.context());
        context.put("user", settings.get(Setting.USER));
        context.put("local_worker_count", placement.workerCount());
        context.put("plugin_settings", callbacks.start(deadline, background));
        return Map.of(
                "confined", !placement.member().uploadEnabled(),
                "has_plugin", settings.has(Setting.PLUGIN_ID),
                "parameters", settings.get(Setting.PARAMETERS),
                "files",
                        settings.get(Setting.FILES).stream()
                                .map(FileSource::name)
                                .toList(),
                "first_worker_index", placement.firstWorkerIndex(),
                "context", context);
    }

    private void tearDown(boolean succeeded) {
        try {
            for (Future<?> stopped : slots.stream().map(WorkerSlot::cancel).toList()) {
                Deadline.isDoneWithin(stopped, patience());
            }
            deployments.close(succeeded);
        } finally {
            background.shutdown();
        }
    }

    private Duration patience() {
        return settings.get(Setting.CLEANUP_TIMEOUT).plus(TEAR_DOWN_SLACK);
    }

    /** After its shutdown, a straggler's follow-up runs on the straggler's own thread. */
    private static ExecutorService newThreadPool(String name, ClassLoader classLoader) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> {
                    Thread thread = new Thread(task, name);
                    thread.setDaemon(true);
                    thread.setContextClassLoader(classLoader);
                    return thread;
                },
                (task, pool) -> task.run());
    }
}
