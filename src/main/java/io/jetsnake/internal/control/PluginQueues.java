package io.jetsnake.internal.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.collection.IQueue;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How members reach a plugin: one queue of requests, and a queue of replies for each stage on each member. They carry
 * only JDK types, since a member's own threads cannot load classes from a job jar.
 *
 * <p>A request is a list of the operation, the stage's name, the member's index, an argument and a number.
 * Its reply starts with that number. A queue may fail or lose an element, so a request that has no reply is sent again.
 */
record PluginQueues(HazelcastInstance member, String jobPrefix, String executionPrefix, String name) {
    static final String INIT = "init";
    static final String ASK = "ask";
    static final String SEND = "send";
    static final String METRICS = "metrics";
    /** All of a stage's workers on one member have finished. */
    static final String FINISHED = "finished";

    /** How long the queues may go on failing before the job does. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** How long a waiting thread goes without looking whether it should stop. */
    private static final long POLL_MILLIS = 200;

    static PluginQueues of(ProcessorMetaSupplier.Context context, String pluginId) {
        String job = "jetsnake.plugin." + context.jobId() + ".";
        String execution = job + context.executionId() + ".";
        return new PluginQueues(context.hazelcastInstance(), job, execution, execution + pluginId + ".");
    }

    IQueue<List<Object>> requests() {
        return member.getQueue(name + "requests");
    }

    IQueue<List<Object>> replies(String stage, int memberIndex) {
        // Hazelcast reads what follows an at sign as a partition key, which does no harm here.
        return member.getQueue(name + memberIndex + "." + stage);
    }

    /** Ours, and what earlier executions left when their coordinator died. */
    void destroy() {
        member.getDistributedObjects().stream()
                .filter(object -> object.getName().startsWith(name)
                        || (object.getName().startsWith(jobPrefix)
                                && !object.getName().startsWith(executionPrefix)))
                .forEach(DistributedObject::destroy);
    }

    /** Returns false, at once, if the queues have not worked since too long ago or the member is going. */
    boolean pauseAfterFault(long lastWorked) {
        if (System.nanoTime() - lastWorked > PATIENCE.toNanos()
                || Thread.currentThread().isInterrupted()
                || !member.getLifecycleService().isRunning()) {
            return false;
        }
        Deadline.after(PATIENCE).sleep(Duration.ofMillis(POLL_MILLIS), "a pause");
        return true;
    }

    static @Nullable List<Object> poll(IQueue<List<Object>> queue) {
        try {
            return queue.poll(POLL_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("the wait for the plugin was interrupted");
        }
    }
}
