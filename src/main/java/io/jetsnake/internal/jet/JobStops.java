package io.jetsnake.internal.jet;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import java.time.Duration;

/** Suspends or cancels a job, and waits until that is done. */
public final class JobStops {
    /** The last snapshot waits for the call under way, and for an outage. */
    public static final Duration MAX_SUSPENSION_TIME = Duration.ofMinutes(10);

    /** A cancel waits for cleanup.sh, which by default may take five minutes. */
    public static final int CANCEL_MINUTES = 6;

    private static final Duration POLL = Duration.ofMillis(20);

    private JobStops() {}

    /**
     * Returns once the job is suspended, or throws a {@link Failure}. Jet takes the request only from a running job, and forgets it
     * if a fault restarts the job meanwhile.
     */
    public static void suspend(Job job, Duration patience) {
        Deadline deadline = new Deadline(patience, "See what it waits for with 'jetsnake logs'.", () -> false);
        for (JobStatus status; (status = job.getStatus()) != JobStatus.SUSPENDED; ) {
            if (status.isTerminal()) {
                throw new Failure("the job has ended. Submit it again");
            }
            try {
                if (status == JobStatus.RUNNING) {
                    job.suspend();
                }
            } catch (IllegalStateException e) {
                // It is being suspended already, or is no longer running.
            }
            deadline.sleep(POLL, "suspending the job");
        }
    }

    /** Returns once the job has cleaned up after itself, or throws a {@link Failure}. */
    public static void cancel(Job job) {
        try {
            job.cancel();
        } catch (IllegalStateException e) {
            if (!job.getStatus().isTerminal()) {
                throw new Failure(String.valueOf(e.getMessage()));
            }
        }
        Deadline.after(Duration.ofMinutes(CANCEL_MINUTES))
                .await(job.getFuture().handle((done, error) -> true), "cancelling the job");
    }
}
