package io.jetsnake.internal.hazelcast;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.config.Config;
import com.hazelcast.config.ExecutorConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.util.executor.ManagedExecutorService;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.spi.impl.executionservice.ExecutionService;
import io.jetsnake.internal.process.Logs;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;

/** The small pool on which Jet starts and ends all jobs' suppliers. */
public final class OffloadPool {
    /** Its threads start when they are needed, so this costs nothing. */
    private static final int AMPLE_SIZE = 1024;

    private OffloadPool() {}

    /** For a member that we configure, whose pool {@link #block} can then leave alone. */
    public static void enlarge(Config config) {
        config.getExecutorConfigs()
                .computeIfAbsent(
                        ExecutionService.JOB_OFFLOADABLE_EXECUTOR, name -> new ExecutorConfig(name, AMPLE_SIZE));
    }

    /**
     * Runs a long wait in a supplier's {@code init} or {@code close}. The pool may have as few as two
     * threads, and nothing public can add one to a running member. So unless it is ample, this thread is not counted there
     * meanwhile.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void block(HazelcastInstance member, Runnable wait) {
        ManagedExecutorService pool = null;
        boolean uncounted = false;
        try {
            ExecutionService executors = Util.getNodeEngine(member).getExecutionService();
            pool = executors.getExecutor(ExecutionService.JOB_OFFLOADABLE_EXECUTOR);
            if (pool.getMaximumPoolSize() < AMPLE_SIZE) {
                adjustThreadCount(pool, -1);
                uncounted = true;
                // A new task starts a thread for those that are queued. Started from ours, it would keep our class
                // loader.
                executors.schedule(ExecutionService.JOB_OFFLOADABLE_EXECUTOR, () -> {}, 0, MILLISECONDS);
            }
        } catch (RuntimeException e) {
            if (member.getLifecycleService().isRunning()) {
                member.getLoggingService()
                        .getLogger(Logs.STAGE_CATEGORY)
                        .warning("A slow set-up or clean-up may delay other jobs: " + e);
            }
        }
        try {
            wait.run();
        } finally {
            if (uncounted) {
                adjustThreadCount(requireNonNull(pool), 1);
            }
        }
    }

    private static void adjustThreadCount(Executor pool, int change) {
        Lock lock = (Lock) Reflection.get(pool, pool.getClass(), "lock");
        lock.lock();
        try {
            Reflection.set(
                    pool, pool.getClass(), "size", (Integer) Reflection.get(pool, pool.getClass(), "size") + change);
        } finally {
            lock.unlock();
        }
    }
}
