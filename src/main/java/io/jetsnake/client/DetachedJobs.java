package io.jetsnake.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Starts the named streaming jobs that outlive a command or a Python program. */
public final class DetachedJobs {
    /** A job that cannot use its sources or sinks fails within moments of the start. */
    private static final int WATCH_MILLIS = 2000;

    private static final int POLL_MILLIS = 100;

    private DetachedJobs() {}

    public static void checkNameIsFree(Session session, String name) {
        Job earlier = session.hazelcast().getJet().getJob(name);
        if (earlier != null && !earlier.getStatus().isTerminal()) {
            throw new UsageException("a job called " + name + " is already running. Cancel it, or choose another name");
        }
    }

    /** Returns once the job has been seen running. If the caller gives up before that, the job is cancelled. */
    public static Job awaitRunning(Job job, BooleanSupplier givenUp) throws Exception {
        // The set-up has its own timeout.
        for (long watched = 0; watched < WATCH_MILLIS; ) {
            try {
                job.getFuture().get(POLL_MILLIS, MILLISECONDS);
                break;
            } catch (TimeoutException e) {
                if (givenUp.getAsBoolean()) {
                    JobControl.cancel(job);
                    throw new CancellationException();
                }
                JobStatus status = job.getStatus();
                watched = status == JobStatus.RUNNING || status == JobStatus.SUSPENDED ? watched + POLL_MILLIS : 0;
            } catch (ExecutionException e) {
                throw new CompletionException(e.getCause());
            }
        }
        return job;
    }
}
