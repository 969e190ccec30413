package io.jetsnake.internal.runtime;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.GpuDealer;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Owns all that one stage has on this machine: its threads, its deployments with their fork servers and call-backs, and a
 * slot for each worker. A {@link Dispatcher} moves items through a slot.
 */
public final class WorkerPool {
    /** Every step of the tear-down has its own bound; this one is for a disk or a cluster that does not answer. */
    private static final Duration TEAR_DOWN_SLACK = Duration.ofMinutes(1);

    private final StageSettings settings;
    private final Placement placement;
    private final Callbacks callbacks;
    final Logs logs;
    final ExecutorService background;
    private final Deployments deployments;
    private final GpuDealer gpus;
    private final CompletableFuture<Deployments> setUp;
    private final List<WorkerSlot> slots = new CopyOnWriteArrayList<>();

    /** Returns at once; set-up goes on in the background. */
    public WorkerPool(StageSettings settings, Placement placement, Callbacks callbacks) {
        this.settings = settings;
        this.placement = placement;
        this.callbacks = callbacks;
        logs = placement
                .logs()
                .hidingSecretsIn(
                        settings.get(Setting.VARIABLES), placement.member().variables());
        background = newThreadPool(logs.prefix(), placement.classLoader());
        gpus = new GpuDealer(placement.gpuUsers());
        Deployment.Plan plan = new Deployment.Plan(
                settings,
                placement.jobId(),
                placement.workerCount(),
                gpus,
                placement.member(),
                placement.attachments(),
                logs,
                background);
        deployments = new Deployments(plan, callbacks, this::toldToEveryWorker);
        setUp = CompletableFuture.supplyAsync(deployments::setUp, background);
        int first = settings.find(Setting.WORKERS).map(Range::min).orElse(placement.workerCount());
        for (int index = 0; index < first; index++) {
            slots.add(new WorkerSlot(index, false, settings, setUp, logs, background));
        }
    }

    /** At first, one for each of the fewest workers that the settings allow. */
    public List<WorkerSlot> slots() {
        return List.copyOf(slots);
    }

    /** With the lowest index that is free. For one thread, and for before {@link #close}. */
    WorkerSlot addSlot() {
        int index = IntStream.iterate(0, i -> i + 1)
                .filter(i -> slots.stream().noneMatch(slot -> slot.index() == i))
                .findFirst()
                .orElseThrow();
        WorkerSlot slot = new WorkerSlot(index, true, settings, setUp, logs, background);
        slots.add(slot);
        return slot;
    }

    /** For when its worker is gone. */
    void removeSlot(WorkerSlot slot) {
        slots.remove(slot);
        if (slot.index() > 0) { // A fork server has the first worker's.
            gpus.release(slot.index());
        }
    }

    /** Has a set-up that is under way give up. */
    void cancelSetUp() {
        deployments.cancel();
    }

    StageSettings settings() {
        return settings;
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
        context.put("version", settings.find(Setting.VERSION).orElse(null));
        context.put("user", settings.get(Setting.USER));
        context.put("local_worker_count", placement.workerCount());
        context.put("plugin_settings", callbacks.start(deadline, background));
        var files = settings.get(Setting.FILES).stream().map(FileSource::name).toList();
        return Map.of(
                "confined", !placement.member().uploadEnabled(),
                "has_plugin", settings.has(Setting.PLUGIN_ID),
                "parameters", settings.get(Setting.PARAMETERS),
                "files", files,
                "step_handler", settings.find(Setting.STEP_HANDLER).orElse(""),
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
            gpus.releaseAll();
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
                task -> Threads.create(name, classLoader, task),
                (task, pool) -> task.run());
    }
}
