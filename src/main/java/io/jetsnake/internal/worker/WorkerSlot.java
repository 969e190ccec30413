package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Owns the workers that serve one processor, one after another. All that waits runs in the background, so a
 * cooperative thread may call any method.
 */
public final class WorkerSlot {
    private static final Duration SHUTDOWN_HEAD_START = Duration.ofSeconds(5);

    private final int index;
    private final StageSettings settings;
    private final CompletableFuture<? extends WorkerHosts> hosts;
    private final Logs logs;
    private final Executor background;

    private CompletableFuture<Worker> current;
    private @Nullable CompletableFuture<?> stopped;
    private volatile boolean cancelled;

    /**
     * The first worker starts as soon as set-up has succeeded.
     *
     * @param late whether the set-up may be long ago, so that files may have gone or changed since
     */
    public WorkerSlot(
            int index,
            boolean late,
            StageSettings settings,
            CompletableFuture<? extends WorkerHosts> hosts,
            Logs logs,
            Executor background) {
        this.index = index;
        this.settings = settings;
        this.hosts = hosts;
        this.logs = logs;
        this.background = background;
        this.current = hosts.thenApplyAsync(
                ready -> late ? startAnother(Duration.ZERO) : start(ready.first(), false), background);
    }

    /** Waits a moment for the worker that is starting, whether or not it succeeds. */
    public void awaitStart(Duration patience) {
        Deadline.isDoneWithin(current(), patience);
    }

    /** Ends the worker in a hurry, whatever it is doing. The future is done once it is gone. */
    public synchronized Future<?> cancel() {
        cancelled = true;
        return stop();
    }

    /** Ends the worker, allowing its exit hooks the clean-up timeout. */
    synchronized Future<?> stop() {
        if (stopped == null) {
            stopped = current.handleAsync((worker, failure) -> end(worker), background);
        }
        return stopped;
    }

    synchronized Future<Worker> current() {
        return current;
    }

    /** Ends the worker if it still runs, pauses, and starts the next. */
    synchronized void replace(Duration pause) {
        current = current.handleAsync(
                (worker, failure) -> {
                    end(worker);
                    return startAnother(pause);
                },
                background);
    }

    <T> Future<T> inBackground(Supplier<T> diagnosis) {
        return CompletableFuture.supplyAsync(diagnosis, background);
    }

    /**
     * A service manager that stops a member signals all its processes at once. Reporting the worker's death would then
     * fail a job that should restart on the other members, so the member's departure gets a head start.
     */
    Future<ItemFailure> explainDeath(WorkerProcess process, String activity) {
        return inBackground(() -> {
            String report = process.explainDeath(activity);
            if (process.wasTerminated()) {
                new Deadline(settings.get(Setting.SETUP_TIMEOUT), "", () -> cancelled)
                        .sleep(SHUTDOWN_HEAD_START, "a pause");
            }
            return ItemFailure.of(ItemFailure.Kind.CRASH, report);
        });
    }

    public void warn(String message) {
        background.execute(() -> logs.warning("Worker " + index + ": " + message));
    }

    void warnWithStack(String message, WorkerProcess process) {
        background.execute(() -> warn(message + process.dumpStack()));
    }

    public int index() {
        return index;
    }

    public StageSettings settings() {
        return settings;
    }

    private Worker startAnother(Duration pause) {
        deadline().sleep(pause, "the pause before a retry");
        WorkerHosts ready = hosts.join();
        WorkerHost host = ready.forReplacement(deadline());
        Worker worker;
        try {
            worker = start(host, true);
        } catch (Deadline.Passed e) {
            throw e;
        } catch (Failure e) {
            worker = start(ready.insteadOf(host, deadline()).orElseThrow(() -> e), true);
        }
        try {
            ready.checkSameFiles();
        } catch (Failure e) {
            worker.stopInHurry();
            throw e;
        }
        return worker;
    }

    private Worker start(WorkerHost host, boolean replacing) {
        Deadline deadline = deadline();
        deadline.check("starting");
        OutputLog output = logs.outputOf("worker " + index);
        ForkServer forkServer = host.forkServer();
        Worker.Launcher launcher = forkServer == null
                ? socket -> Worker.spawn(host, index, socket, output)
                : socket -> forkServer.fork(host, index, socket, output, replacing, deadline);
        String name = Integer.toString(index);
        logs.activity().begin("importing " + settings.handlerName(), output);
        try {
            return Worker.start(
                    host,
                    name,
                    index,
                    settings,
                    socket -> logs.enrol(
                            "worker " + index,
                            launcher.launch(socket),
                            host.directory().resolve(name)),
                    deadline);
        } catch (ForkServer.Lost e) {
            return start(host, false);
        } catch (IOException e) {
            throw new Failure("cannot start a Python worker: " + e, e);
        }
    }

    private Deadline deadline() {
        return settings.setupDeadline(() -> cancelled);
    }

    private @Nullable Void end(@Nullable Worker worker) {
        if (worker == null) {
            return null;
        }
        if (cancelled || worker.process().hasExited()) {
            worker.stopInHurry();
        } else if (!worker.stopInOrder(new Deadline(settings.get(Setting.CLEANUP_TIMEOUT), "", () -> cancelled))
                && !cancelled) {
            logs.warning("Worker " + index + " answered everything, but then failed to exit cleanly within "
                    + Deadline.describe(settings.get(Setting.CLEANUP_TIMEOUT)) + "."
                    + worker.process().child().output().lastOutput());
        }
        return null;
    }
}
