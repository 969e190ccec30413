package io.jetsnake.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * The items that wait for any worker of a {@link SharedPool}, and the workers that wait for items. An idle worker takes
 * what is there, the lowest index first, so that a spare one stays idle. A busy one takes only a full batch.
 *
 * <p>Its lock guards a subclass's queue too. The methods to override are called with it.
 */
public abstract class Backlog {
    private record Appetite(int batchSize, int batches) {}

    private final long lingerNanos;
    private final TreeSet<WorkerLoop> idle = new TreeSet<>(Comparator.comparingInt(WorkerLoop::index));
    private final Set<WorkerLoop> withRoom = new LinkedHashSet<>();
    private final Map<WorkerLoop, Appetite> appetites = new HashMap<>();
    private int batchSizes;
    private int appetite;
    private long waitingSince;

    protected Backlog(StageSettings settings) {
        this.lingerNanos = TimeUnit.NANOSECONDS.convert(settings.get(Setting.LINGER_TIME));
    }

    /** How many items could be taken now. */
    protected abstract int available();

    /** Takes at least one item, and at most this many. */
    protected abstract List<Share> next(int most);

    /** Whether a batch may wait in line at a worker that is busy. That keeps Python working, and costs latency. */
    protected abstract boolean sendsAhead();

    /** Whether somebody waits for each item. */
    protected boolean isUrgent() {
        return false;
    }

    /** Whether nothing should linger, since no more items are coming for now. */
    protected abstract boolean isFlushing();

    /**
     * A worker has failed in a way that is no item's fault. Called without the lock.
     *
     * @param held what it will not answer
     * @param last whether it never started, and no other is running
     * @return whether the pool goes on with a new one
     */
    protected abstract boolean survives(Throwable fault, List<Share> held, boolean last);

    /** How many waiting items keep all workers supplied. */
    protected final int appetite() {
        return appetite;
    }

    /** For before items are added. */
    protected final void noteArrival() {
        if (lingerNanos > 0 && available() == 0) {
            waitingSince = System.nanoTime();
        }
    }

    /** For after more items have become available. */
    protected final void wakeWorker() {
        int available = available();
        if (available > 0 && !idle.isEmpty()) {
            idle.first().wake();
        } else if (available > 0) {
            withRoom.stream()
                    .filter(loop -> requireNonNull(appetites.get(loop)).batchSize <= available)
                    .findFirst()
                    .ifPresent(WorkerLoop::wake);
        }
    }

    /**
     * In place of {@link #wakeWorker}, and without the lock, for a thread that is about to wait for this future. It may
     * serve an idle worker itself, which halves a quick call's round trip.
     */
    protected final void serveOrWakeWorker(Future<?> wanted) {
        WorkerLoop free;
        synchronized (this) {
            free = idle.isEmpty() ? null : idle.first();
        }
        if (free != null) {
            free.runHere(wanted);
        }
        synchronized (this) {
            wakeWorker();
        }
    }

    /** If there is nothing for it, the worker loop is woken when there may be. */
    final synchronized List<Share> take(WorkerLoop loop, boolean isIdle, int batchSize, int batches) {
        forget(loop);
        appetites.put(loop, new Appetite(batchSize, batches));
        batchSizes += batchSize;
        appetite += batchSize * batches;
        int count = isIdle
                ? countForIdle(batchSize)
                : sendsAhead() && idle.isEmpty() && available() >= batchSize ? batchSize : 0;
        if (count == 0) {
            if (isIdle || sendsAhead()) {
                (isIdle ? idle : withRoom).add(loop);
            }
            return List.of();
        }
        List<Share> shares = next(count);
        waitingSince = lingerNanos > 0 ? System.nanoTime() : 0;
        wakeWorker();
        return shares;
    }

    /** For a worker loop that takes nothing until it asks again. */
    final synchronized void leave(WorkerLoop loop) {
        forget(loop);
        wakeWorker();
    }

    /** Whether an idle worker has to look again soon, though nobody wakes it. */
    final synchronized boolean isLingering() {
        return lingerNanos > 0 && available() > 0;
    }

    /** Whether a full batch waits, with no worker free for it. Where latency comes first, one item is enough. */
    final synchronized boolean isBehind() {
        return idle.isEmpty() && available() > 0 && (isUrgent() || (long) available() * appetites.size() >= batchSizes);
    }

    private int countForIdle(int batchSize) {
        int available = available();
        if (lingerNanos == 0) { // An equal part, so that no item waits behind another while a worker has nothing to do.
            return Math.min(batchSize, (available + idle.size()) / (idle.size() + 1));
        }
        return available >= batchSize || isFlushing() || System.nanoTime() - waitingSince >= lingerNanos
                ? Math.min(batchSize, available)
                : 0;
    }

    private void forget(WorkerLoop loop) {
        idle.remove(loop);
        withRoom.remove(loop);
        Appetite old = appetites.remove(loop);
        if (old != null) {
            batchSizes -= old.batchSize;
            appetite -= old.batchSize * old.batches;
        }
    }
}
