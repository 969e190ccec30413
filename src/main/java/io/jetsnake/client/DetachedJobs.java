package io.jetsnake.client;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.internal.jet.StreamJobs;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Starts the named streaming jobs that outlive a command or a Python program. */
public final class DetachedJobs {
    private DetachedJobs() {}

    public static void checkNameIsFree(Session session, String name) {
        Job earlier = session.hazelcast().getJet().getJob(name);
        JobStatus status = earlier == null ? JobStatus.COMPLETED : earlier.getStatus();
        if (!status.isTerminal()) {
            throw new UsageException("a job called " + name
                    + (status == JobStatus.SUSPENDED
                            ? " is suspended. Resume it, cancel it, or choose another name"
                            : " is already running. Cancel it, or choose another name"));
        }
    }

    /**
     * Returns once the job has been seen running. It is cancelled if the caller gives up before that, or if it fails while it
     * has no state to keep.
     */
    public static Job awaitRunning(Session session, Job job, BooleanSupplier givenUp) throws Exception {
        try {
            JobLifecycle.awaitRunning(job, givenUp);
        } catch (RunFailedException e) {
            String cause = JobLifecycle.suspendingFailureOf(job).orElse(null);
            if (cause == null || StreamJobs.hasSnapshot(session.hazelcast(), job)) {
                throw e;
            }
            JobControl.cancel(job);
            throw new RunFailedException(cause);
        }
        if (givenUp.getAsBoolean()) {
            JobControl.cancel(job);
            throw new CancellationException();
        }
        return job;
    }
}
