package io.jetsnake.internal.runtime;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.worker.WorkerSlot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Has the workers of a {@link WorkerPool} serve one {@link Backlog}, and keeps as many as that needs. One thread of its
 * own starts and ends them. Any thread may call its methods, and only {@link #close} waits.
 */
public final class SharedPool {
    private static final Duration SAMPLE_INTERVAL = Duration.ofMillis(20);
    /** Between the attempts to replace a worker that cannot start. It doubles up to the limit. */
    private static final long FIRST_PAUSE_NANOS = 100_000_000;

    private static final long MAX_PAUSE_NANOS = 10_000_000_000L;

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final WorkerPool pool;
    private final Backlog backlog;
    private final UnaryOperator<Object> payloadOf;
    /** As it was at the start. Indexes and shares of the cores go by its maximum. */
    private final Range first;

    private final MetricRegistry registry = new MetricRegistry();
    private final List<WorkerLoop> loops = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Semaphore news = new Semaphore(0);
    private volatile Range ordered;
    private volatile boolean finishing;
    private volatile boolean dropsWork;
    private volatile boolean cancelled;

    private Range range;
    private Scaler scaler;
    private @Nullable Throwable fault;
    private @Nullable DemandWindow window;
    private int wanted;
    private int running;
    private long pause;
    private long pausedUntil = System.nanoTime();

    /** The settings name the range of workers. The function tells what Python gets to see of an item. */
    public SharedPool(WorkerPool pool, Backlog backlog, UnaryOperator<Object> payloadOf) {
        this.pool = pool;
        this.backlog = backlog;
        this.payloadOf = payloadOf;
        this.range = pool.settings().get(Setting.WORKERS);
        this.first = range;
        this.ordered = range;
        this.scaler = new Scaler(range, CORES, this::fitInMemory);
        this.wanted = range.min();
        pool.background.execute(this::keep);
    }

    /** Done once the fewest workers have imported the handler, or one has failed to. */
    public Future<Void> started() {
        return started;
    }

    /** Done once all workers are gone. It fails with what has ended the pool, if that was a fault. */
    public Future<Void> ended() {
        return ended;
    }

    /** The listener hears of a fault that ends the pool after it has started. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void onFault(Consumer<Throwable> listener) {
        ended.whenComplete((nothing, cause) -> {
            if (cause != null && !started.isCompletedExceptionally()) {
                listener.accept(cause);
            }
        });
    }

    public MetricRegistry registry() {
        return registry;
    }

    public boolean canResize(Range next) {
        return next.max() <= first.max();
    }

    public void resize(Range next) {
        if (!next.isSame(ordered)) {
            ordered = next;
            news.release();
        }
    }

    /** For when the backlog is empty for good. The workers answer what they hold, and close their handlers. */
    public void finish() {
        if (!finishing) {
            finishing = true;
            news.release();
        }
    }

    /** Like {@link #finish}, for when nobody waits for what the workers hold. Those that are busy end in a hurry. */
    public void finishIdle() {
        dropsWork = true;
        finish();
    }

    /** Ends the workers that are left in a hurry, and closes the {@link WorkerPool}. */
    public void close(boolean succeeded) {
        cancelled = true;
        news.release();
        pool.cancelSetUp();
        try {
            Deadline.isDoneWithin(ended, pool.settings().get(Setting.CLEANUP_TIMEOUT));
        } finally {
            pool.close(succeeded);
        }
    }

    private void keep() {
        try {
            pool.slots().forEach(this::startLoop);
            while (!(isEnding() && loops.isEmpty())) {
                loops.stream().filter(WorkerLoop::hasEnded).forEach(this::remove);
                if (isEnding()) {
                    loops.forEach(this::end);
                } else {
                    adjust();
                }
                awaitNews();
            }
        } catch (Throwable e) {
            fault = e;
            loops.forEach(WorkerLoop::cancel);
        }
        started.completeExceptionally(fault == null ? new Failure("the start was cancelled") : fault);
        if (fault == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(fault);
        }
    }

    private void end(WorkerLoop loop) {
        if (cancelled || fault != null || (dropsWork && loop.isBusy())) {
            loop.cancel();
        } else {
            loop.retire();
        }
    }

    private void awaitNews() throws InterruptedException {
        boolean steady = range.min() == range.max() && running == wanted;
        if (!loops.isEmpty() || !isEnding()) {
            news.tryAcquire(steady ? 1000 : SAMPLE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private boolean isEnding() {
        return finishing || cancelled || fault != null;
    }

    private void adjust() {
        if (!range.isSame(ordered)) {
            range = ordered;
            scaler = new Scaler(range, CORES, this::fitInMemory);
            follow(new Scaler.Decision(
                    Math.max(range.min(), Math.min(range.max(), wanted)),
                    "its range is now " + range.min() + " to " + range.max()));
        }
        List<WorkerLoop> active = active();
        int ready = (int) active.stream().filter(WorkerLoop::hasStarted).count();
        if (ready != running) {
            registry.moveGauge(Meter.WORKERS, (long) ready - running);
            running = ready;
        }
        if (active.size() > wanted) {
            active.subList(wanted, active.size()).forEach(WorkerLoop::retire);
        } else if (active.size() < wanted) {
            // Those that are leaving count against the maximum, and keep their indexes.
            for (int n = Math.min(wanted - active.size(), range.max() - loops.size());
                    n > 0 && System.nanoTime() - pausedUntil >= 0;
                    n--) {
                startLoop(pool.addSlot());
            }
        } else if (ready == wanted) {
            started.complete(null);
            if (range.min() < range.max()) {
                observe(active);
            }
        }
    }

    private void observe(List<WorkerLoop> active) {
        if (window == null || !window.isOf(active)) {
            window = new DemandWindow(active);
        }
        window.sample(backlog.isBehind()).ifPresent(demand -> {
            window = null;
            scaler.decide(demand).ifPresent(this::follow);
        });
    }

    private void follow(Scaler.Decision decision) {
        String change = decision.workers() == wanted
                ? "stays at"
                : (decision.workers() > wanted ? "grows" : "shrinks") + " from " + wanted + " to";
        pool.logs.info("The pool " + change + " " + decision.workers()
                + (decision.workers() == 1 ? " worker: " : " workers: ") + decision.reason());
        wanted = decision.workers();
    }

    private void startLoop(WorkerSlot slot) {
        WorkerLoop loop = new WorkerLoop(slot, backlog, payloadOf, new WorkRate(registry));
        pool.background.execute(() -> loop.run(news::release));
        loops.add(loop);
    }

    private void remove(WorkerLoop loop) {
        loops.remove(loop);
        pool.removeSlot(loop.slot);
        if (!isEnding()) {
            loop.meter.withdrawGauges();
        }
        Throwable cause = loop.fault();
        boolean unneeded = loop.isCancelled() || (started.isDone() && loop.isRetiring() && !loop.hasStarted());
        if (cause == null || unneeded || cancelled || fault != null) {
            return;
        }
        if (!started.isDone()) {
            fault = cause;
        } else if (!loop.hasStarted() && active().size() >= Math.min(first.min(), range.min())) {
            wanted = Math.min(wanted, active().size());
            scaler.holdBack();
            loop.slot.warn("did not start, so the pool goes on without it: " + Failure.describe(cause));
        } else if (backlog.survives(
                        cause,
                        loop.unanswered(),
                        !loop.hasStarted() && active().stream().noneMatch(WorkerLoop::hasStarted))
                && !finishing) {
            pause = loop.hasStarted() ? 0 : Math.min(Math.max(2 * pause, FIRST_PAUSE_NANOS), MAX_PAUSE_NANOS);
            pausedUntil = System.nanoTime() + pause;
            registry.count(Meter.RESTARTS, 1);
            loop.slot.warn("lost, starting a new one: " + Failure.describe(cause));
        } else {
            fault = cause;
        }
    }

    private List<WorkerLoop> active() {
        return loops.stream()
                .filter(loop -> !loop.isRetiring())
                .sorted(Comparator.comparingInt(WorkerLoop::index))
                .toList();
    }

    private int fitInMemory() {
        Runtime jvm = Runtime.getRuntime();
        return new FreeMemory(Path.of("/"))
                .roomFor(
                        loops.stream()
                                .flatMap(loop -> loop.process().stream())
                                .map(ProcessHandle::pid)
                                .toList(),
                        jvm.maxMemory() - jvm.totalMemory());
    }
}
