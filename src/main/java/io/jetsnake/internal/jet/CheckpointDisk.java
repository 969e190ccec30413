package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Remedies;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/** A job's checkpoint files on this member, with one thread that writes them and one that merges them. So a disk that hangs holds up none of Jet's. */
final class CheckpointDisk implements Executor, AutoCloseable {
    static final String TIMEOUT = "jetsnake.checkpoint.timeout.seconds";

    private static final String DEFAULT_TIMEOUT = "60";
    private static final Duration CLOSE_TIME = Duration.ofSeconds(10);
    private static final Duration TICK = Duration.ofMillis(Deadline.TICK_MILLIS);

    /** A start may have to read or copy all of a large checkpoint. */
    private static final int TIMEOUTS_AT_THE_START = 30;

    private final ProcessorMetaSupplier.Context context;
    private final CheckpointFiles files;
    private final ExecutorService thread;
    private final ExecutorService merging;
    private final Duration timeout;

    /** Throws a {@link Failure} if this member's settings are of no use. */
    CheckpointDisk(ProcessorMetaSupplier.Context context, Remedies advice) {
        String location = CheckpointPlan.locationOf(context);
        if (location.equals(CheckpointPaths.MEMORY)) {
            throw notShared(context, location, advice);
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        this.context = context;
        this.timeout = timeoutOf(context.hazelcastInstance());
        this.files = new CheckpointFiles(location);
        this.thread = Executors.newSingleThreadExecutor(task -> Threads.create("checkpoints", loader, task));
        this.merging = Executors.newSingleThreadExecutor(task -> Threads.create("compaction", loader, task));
    }

    static Failure notShared(ProcessorMetaSupplier.Context context, String location, Remedies advice) {
        return new Failure("the member "
                + context.hazelcastInstance().getCluster().getLocalMember().getAddress()
                + " does not share the job's checkpoints with the others. For it, they are in " + location
                + ". Give all members one directory on a shared file system or in S3, in " + CheckpointPaths.VARIABLE
                + ". To keep snapshots in memory only, say " + advice.memory());
    }

    CheckpointFiles files() {
        return files;
    }

    /** It is shut down with this. */
    ExecutorService merging() {
        return merging;
    }

    /** For one write. */
    Duration timeout() {
        return timeout;
    }

    Failure tooSlow() {
        return new Failure("a write to " + files.location() + " has taken more than " + Deadline.describe(timeout)
                + ". If that is normal, raise the member property " + TIMEOUT);
    }

    /** Once it is closed, the execution has ended, and the task is dropped. */
    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(task);
        } catch (RejectedExecutionException e) {
            context.logger().finest("A write has come after the execution's end");
        }
    }

    <T> Future<T> submit(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, this);
    }

    /** For a thread that may wait. */
    void await(Runnable task) {
        if (!Deadline.hasSucceededWithin(CompletableFuture.runAsync(task, this), timeout)) {
            throw tooSlow();
        }
    }

    /** For a supplier's {@code init}. A cancel or another member's failure ends the wait. */
    <T> T awaitAtStart(Supplier<T> task) {
        Future<T> outcome = submit(task);
        StartNotice notice = new StartNotice(context);
        Deadline deadline = new Deadline(
                timeout.multipliedBy(TIMEOUTS_AT_THE_START), "Raise the member property " + TIMEOUT + ".", () -> false);
        while (!Deadline.isDoneWithin(outcome, TICK)) {
            notice.throwIfPosted();
            deadline.check("reading the checkpoint in " + files.location());
        }
        return Deadline.resultOf(outcome);
    }

    /** Waits a while for the writes that are queued. */
    @Override
    public synchronized void close() {
        if (thread.isShutdown()) {
            return;
        }
        Future<Void> closed = CompletableFuture.runAsync(() -> {}, merging)
                .runAfterBoth(CompletableFuture.runAsync(() -> {}, this), files::close);
        merging.shutdown();
        thread.shutdown();
        Deadline.isDoneWithin(closed, CLOSE_TIME.compareTo(timeout) < 0 ? CLOSE_TIME : timeout);
    }

    private static Duration timeoutOf(HazelcastInstance member) {
        String seconds = Objects.requireNonNullElse(
                member.getConfig().getProperty(TIMEOUT), System.getProperty(TIMEOUT, DEFAULT_TIMEOUT));
        if (!seconds.matches("[1-9]\\d{0,5}")) {
            throw new Failure("the member property " + TIMEOUT + " must be a whole number, but is '" + seconds + "'");
        }
        return Duration.ofSeconds(Long.parseLong(seconds));
    }
}
