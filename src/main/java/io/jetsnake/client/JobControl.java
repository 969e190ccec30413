package io.jetsnake.client;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.metrics.JobMetrics;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.jet.JobStops;
import io.jetsnake.internal.jet.QueuedBytes;
import java.time.Duration;
import java.util.concurrent.CancellationException;

/** Configures, awaits and ends jobs. */
public final class JobControl {
    private JobControl() {}

    /**
     * For a job whose input would be gone after a restart, or read twice. Without auto-scaling it fails if a member dies.
     * The argument has Jet cancel it in place of a suspension or a restart, which a member's orderly shutdown is too.
     */
    public static JobConfig tiedToClient() {
        return QueuedBytes.wantedBy(
                new JobConfig().setAutoScaling(false).setArgument(JobConfigArguments.KEY_JOB_IS_SUSPENDABLE, false));
    }

    /** Waits for a job that is {@link #tiedToClient}, and throws unless it has succeeded. */
    public static void join(Job job) {
        try {
            job.join();
        } catch (CancellationException e) {
            throw new RunFailedException(
                    "the job was cancelled before its end: by an operator's cancel, suspend or restart, or "
                            + "because a member shut down. It cannot go on from where it was, so run it again");
        }
    }

    public static boolean hasEndedWithin(Job job, Duration patience) {
        try {
            return Deadline.isDoneWithin(job.getFuture(), patience);
        } catch (CancellationException e) {
            return true;
        }
    }

    /** Returns once the job has cleaned up after itself. */
    public static void cancel(Job job) {
        try {
            JobStops.cancel(job);
        } catch (Failure e) {
            throw new RunFailedException(String.valueOf(e.getMessage()));
        }
    }

    /** For clean-up. A job in a cluster that is out of reach is left to its lease. */
    public static void cancelUnlessEnded(Job job) {
        try {
            if (!job.getFuture().isDone()) {
                cancel(job);
            }
        } catch (RuntimeException e) {
            if (!Failures.isClusterLost(e)) {
                throw e;
            }
        }
    }

    /** Jet's status, but for a job that a user has cancelled, which it counts as failed. */
    public static String statusOf(Job job) {
        JobStatus status = job.getStatus();
        return status == JobStatus.FAILED && job.isUserCancelled() ? "CANCELLED" : status.name();
    }

    public static long sum(JobMetrics metrics, String name) {
        return metrics.get(name).stream().mapToLong(each -> each.value()).sum();
    }

    /** A light job has none. */
    public static JobMetrics metricsOf(Job job) {
        return job.isLightJob() ? JobMetrics.empty() : job.getMetrics();
    }
}
