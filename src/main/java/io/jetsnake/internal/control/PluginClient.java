package io.jetsnake.internal.control;

import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.worker.CallbackServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One stage's way from this member to its plugin. The stage on the first member also fetches the plugin's metrics. */
public final class PluginClient {
    private static final Duration METRICS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration FINAL_METRICS_INTERVAL = Duration.ofMillis(50);
    private static final Duration RESEND_INTERVAL = Duration.ofSeconds(2);
    private static final byte[] NOTHING = {};

    private final ProcessorSupplier.Context context;
    private final PluginQueues queues;
    /** The plugin takes one call at a time anyway. */
    private final Lock turn = new ReentrantLock(true);

    private final AtomicInteger workersLeft;
    private final CompletableFuture<Void> locallyFinished = new CompletableFuture<>();
    private final CompletableFuture<Void> reported = new CompletableFuture<>();
    private volatile Map<String, Long> metrics = Map.of();
    private volatile boolean closed;
    private @Nullable Object started;
    private long requests;

    public PluginClient(ProcessorSupplier.Context context, String pluginId) {
        this.context = context;
        this.queues = PluginQueues.of(context, pluginId);
        this.workersLeft = new AtomicInteger(context.localParallelism());
    }

    /** Waits for the plugin's {@code init}, and returns its map. Each version of a stage asks. */
    synchronized Object start(Deadline deadline, Executor background) {
        started = started == null ? init(deadline, background) : started;
        return started;
    }

    private Object init(Deadline deadline, Executor background) {
        List<Object> reply = exchange(PluginQueues.INIT, NOTHING, () -> deadline.check("the plugin's init"));
        if (reply.get(0) instanceof String problem) {
            throw new Failure(problem);
        }
        if ((Boolean) reply.get(1)) {
            background.execute(this::followMetrics);
        } else {
            reported.complete(null);
        }
        return reply.get(0);
    }

    /** Waits until the plugin has answered, or this is closed. A member's death ends the execution, and so the wait. */
    byte[] call(String operation, byte[] message) {
        return (byte[]) exchange(operation, message).get(0);
    }

    /** The latest values; always empty but on the first member. */
    public Map<String, Long> metrics() {
        return metrics;
    }

    public void workerFinished() {
        if (workersLeft.decrementAndGet() == 0) {
            locallyFinished.complete(null);
        }
    }

    /** Whether this member has done its part for the metrics' final values. */
    public boolean hasReported() {
        return reported.isDone();
    }

    @SuppressWarnings("LockNotBeforeTry")
    public void close() {
        closed = true;
        locallyFinished.complete(null);
        turn.lock(); // Nobody may use a queue once the plugin's host has destroyed it.
        turn.unlock();
    }

    @SuppressWarnings("unchecked")
    private void followMetrics() {
        try {
            while (!Deadline.isDoneWithin(locallyFinished, METRICS_INTERVAL)) {
                if (context.memberIndex() == 0) {
                    metrics = (Map<String, Long>)
                            exchange(PluginQueues.METRICS, NOTHING).get(0);
                }
            }
            exchange(PluginQueues.FINISHED, NOTHING);
            for (boolean complete = context.memberIndex() != 0; !complete; ) {
                List<Object> reply = exchange(PluginQueues.METRICS, NOTHING);
                metrics = (Map<String, Long>) reply.get(0);
                complete = (Integer) reply.get(1) == context.memberCount();
                Deadline.after(METRICS_INTERVAL).sleep(complete ? Duration.ZERO : FINAL_METRICS_INTERVAL, "a pause");
            }
        } catch (RuntimeException e) {
            context.logger().fine("The plugin's metrics are no longer read", e);
        } finally {
            reported.complete(null);
        }
    }

    private List<Object> exchange(String operation, byte[] argument) {
        return exchange(operation, argument, () -> {});
    }

    private List<Object> exchange(String operation, byte[] argument, Runnable check) {
        turn.lock();
        try {
            List<Object> request = new ArrayList<>(
                    List.of(operation, context.vertexName(), context.memberIndex(), argument, ++requests));
            long nextSend = System.nanoTime();
            boolean sent = false;
            for (long healthy = nextSend; ; check.run()) {
                checkOpen();
                try {
                    if (System.nanoTime() - nextSend >= 0) {
                        // While the plugin is busy, one copy is enough.
                        if (!sent || queues.requests().isEmpty()) {
                            queues.requests().add(request);
                        }
                        sent = true;
                        nextSend = System.nanoTime() + RESEND_INTERVAL.toNanos();
                    }
                    List<Object> reply = PluginQueues.poll(queues.replies(context.vertexName(), context.memberIndex()));
                    if (reply != null && reply.get(0).equals(requests)) {
                        return reply.subList(1, reply.size());
                    }
                    healthy = System.nanoTime();
                } catch (RuntimeException e) {
                    if (!queues.pauseAfterFault(healthy)) {
                        throw new CallbackServer.Unreachable("the plugin cannot be reached: " + e);
                    }
                }
            }
        } finally {
            turn.unlock();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new CallbackServer.Unreachable("the plugin can no longer be reached");
        }
    }
}
