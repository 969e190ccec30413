package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.hazelcast.Executions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Tells the stages that are setting up, on all members, that this execution will not start.
 *
 * <p>Jet acts on a cancel or on one member's failure only once every supplier's {@code init} has returned. So whoever
 * learns of either posts a notice in the job's metadata, and the others give up.
 */
final class StartNotice {
    private static final Duration INTERVAL = Duration.ofMillis(100);
    /** Jet's own answer must not wait for a cluster that is in trouble. */
    private static final Duration POST_WAIT = Duration.ofSeconds(1);

    private static final String FAILURE = "failure ";
    private static final String TERMINATION = "termination ";

    private final ProcessorMetaSupplier.Context context;
    private final String key;
    private long lastRead = System.nanoTime();
    private CompletableFuture<@Nullable Object> reading = CompletableFuture.completedFuture(null);

    StartNotice(ProcessorMetaSupplier.Context context) {
        this.context = context;
        this.key = "jetsnake.start." + context.executionId();
    }

    void postFailure(JetException failure) {
        post(FAILURE + failure.getMessage());
    }

    /** Only the coordinator knows of a cancel. There, a thread passes it on, until the job has started or ended. */
    void relayTermination(Future<?> ended) {
        Threads.start("start", () -> relay(ended));
    }

    private void relay(Future<?> ended) {
        HazelcastInstance coordinator = context.hazelcastInstance();
        try {
            while (!Deadline.isDoneWithin(ended, INTERVAL) && Executions.isStarting(coordinator, context.jobId())) {
                Executions.requestedTermination(coordinator, context.jobId())
                        .ifPresent(mode -> post(TERMINATION + mode));
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            context.logger().warning("A cancel will have to wait for the Python stage's set-up: " + e);
        }
    }

    /** Never waits. Every member throws the same, since Jet reports only one of their exceptions. */
    void throwIfPosted() {
        if (!reading.isDone()) {
            return;
        }
        if (!reading.isCompletedExceptionally() && reading.join() instanceof String notice) {
            throw notice.startsWith(FAILURE)
                    ? new JetException(notice.substring(FAILURE.length()))
                    : Executions.termination(notice.substring(TERMINATION.length()));
        }
        // Jet itself ends a light job's set-up, and would keep its metadata for hours.
        if (!context.isLightJob() && System.nanoTime() - lastRead >= INTERVAL.toNanos()) {
            lastRead = System.nanoTime();
            reading = JobMetadata.of(context).getAsync(key).toCompletableFuture();
        }
    }

    private void post(String notice) {
        if (!context.isLightJob()) {
            Deadline.isDoneWithin(JobMetadata.of(context).setAsync(key, notice).toCompletableFuture(), POST_WAIT);
        }
    }
}
