package io.jetsnake.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.WorkerSlot;
import java.io.IOException;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Moves items from a {@link Backlog} through one slot's worker, on a thread of its own. It ends the worker when it ends. */
final class WorkerLoop {
    /** How long a worker's death or a call's timeout may go unnoticed. */
    private static final long TICK_MILLIS = 50;

    /** A call that takes longer gains little from the two changes of thread that {@link #runHere} saves. */
    private static final long QUICK_NANOS = 1_000_000;

    final WorkerSlot slot;
    private final Backlog backlog;
    final WorkRate meter;
    private final Dispatcher dispatcher;
    /** Held by the thread that moves the items. */
    private final ReentrantLock turn = new ReentrantLock();

    private final Shares shares = new Shares();
    private boolean known;

    private volatile @Nullable Selector selector;
    private volatile @Nullable Thread thread;
    private volatile boolean resting;
    private volatile Optional<ProcessHandle> process = Optional.empty();
    private volatile boolean started;
    private volatile boolean busy;
    private volatile boolean retiring;
    private volatile boolean cancelled;
    private volatile boolean ended;
    private volatile @Nullable Throwable fault;

    /** The function tells what Python gets to see of an item. */
    WorkerLoop(WorkerSlot slot, Backlog backlog, UnaryOperator<Object> payloadOf, WorkRate meter) {
        this.slot = slot;
        this.backlog = backlog;
        this.meter = meter;
        this.dispatcher = new Dispatcher(slot, payloadOf, meter);
    }

    /** Returns once the worker is gone. The listener hears of the start and of the end. */
    void run(Runnable listener) {
        turn.lock();
        try (Selector opened = Selector.open()) {
            selector = opened;
            thread = Thread.currentThread();
            while (!cancelled && !retiring && !dispatcher.start()) {
                slot.awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS));
            }
            started = !cancelled && !retiring;
            listener.run();
            while (started && !cancelled && fault == null && !(retiring && shares.isEmpty() && dispatcher.finish())) {
                if (!step(TICK_MILLIS)) {
                    rest();
                }
            }
        } catch (Throwable e) {
            fault = e;
        } finally {
            turn.unlock();
            backlog.leave(this);
            // Not before, since the worker's shared memory goes with it.
            Deadline.isDoneWithin(slot.cancel(), slot.settings().get(Setting.CLEANUP_TIMEOUT));
            ended = true;
            listener.run();
        }
    }

    /**
     * Does an idle worker loop's work on the calling thread, until the future is done or a millisecond has passed. It does
     * nothing unless the worker's last call was as quick.
     */
    void runHere(Future<?> wanted) {
        if (!turn.tryLock()) {
            return;
        }
        try {
            long begun = System.nanoTime();
            boolean working = resting && fault == null && meter.lastCallNanos() < QUICK_NANOS;
            while (working && !wanted.isDone() && System.nanoTime() - begun < QUICK_NANOS) {
                working = step(1);
            }
        } catch (Throwable e) {
            fault = e;
        } finally {
            boolean unfinished = fault != null || !shares.isEmpty();
            turn.unlock();
            if (unfinished) {
                wake();
            }
        }
    }

    /** Has it answer what it holds, and close the handler. */
    void retire() {
        retiring = true;
        wake();
    }

    void cancel() {
        cancelled = true;
        wake();
    }

    void wake() {
        LockSupport.unpark(thread);
        Selector opened = selector;
        if (opened != null && !resting) {
            opened.wakeup();
        }
    }

    int index() {
        return slot.index();
    }

    Optional<ProcessHandle> process() {
        return process;
    }

    boolean hasStarted() {
        return started;
    }

    boolean isBusy() {
        return busy;
    }

    boolean isRetiring() {
        return retiring;
    }

    boolean isCancelled() {
        return cancelled;
    }

    boolean hasEnded() {
        return ended;
    }

    @Nullable
    Throwable fault() {
        return fault;
    }

    /** For after its end. */
    List<Share> unanswered() {
        return shares.all();
    }

    /** Moves what can be moved, or else waits for the worker. Returns false if there is nothing to wait for. */
    private boolean step(long patienceMillis) throws IOException {
        boolean wanted = shares.isEmpty() || shares.oldest().wantsAnswers();
        Answer answer = wanted ? dispatcher.poll() : null;
        if (answer != null) {
            shares.deliver(answer);
        }
        if (meter.isRepeating() && !shares.isEmpty() && shares.oldest().isAbandoned()) {
            throw new Failure("it was repeating a call that nobody waits for any more");
        }
        boolean fed = feed();
        busy = wanted && !shares.isEmpty();
        if (answer != null || fed) {
            return true;
        }
        Selector opened = requireNonNull(selector);
        if (!dispatcher.watch(opened) || !wanted) {
            opened.selectNow(key -> {}); // A socket that was closed stays open until its selector has seen that.
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        } else if (!shares.isEmpty()) {
            opened.select(key -> {}, patienceMillis);
        } else {
            return false;
        }
        return true;
    }

    @SuppressWarnings("LockNotBeforeTry")
    private void rest() {
        resting = true;
        turn.unlock();
        try {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(backlog.isLingering() ? 1 : TICK_MILLIS));
        } finally {
            turn.lock();
            resting = false;
        }
    }

    /** Returns whether any items have moved. */
    private boolean feed() {
        boolean asks = !retiring && !shares.hasUnsent() && dispatcher.hasRoom();
        if (asks) {
            process = dispatcher.process();
            if (shares.isEmpty()) {
                meter.workBegins();
            }
            for (Share share :
                    backlog.take(this, shares.isEmpty(), dispatcher.batchSize(), dispatcher.batchesAhead())) {
                shares.add(share);
            }
        } else if (known && (retiring || shares.isEmpty())) {
            backlog.leave(this);
        }
        known = asks || (known && !retiring && !shares.isEmpty());
        boolean offered = shares.offerTo(dispatcher);
        return dispatcher.send(true) || offered;
    }
}
