package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.JobSuspensionCause;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.jet.CheckpointedJobs;
import io.jetsnake.internal.jet.JobMetadata;
import io.jetsnake.internal.jet.JobStops;
import io.jetsnake.internal.jet.StreamJobs;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Suspends, resumes and restarts the jobs that outlive their client. Each method returns once that is done. */
public final class JobLifecycle {
    /** A job that cannot use its sources or sinks fails within moments of the start. */
    private static final Duration WATCH = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofMillis(100);

    private JobLifecycle() {}

    public static void suspend(Job job) {
        checkKeepsState(job);
        activeStatusOf(job);
        try {
            JobStops.suspend(job, JobStops.MAX_SUSPENSION_TIME);
        } catch (Failure e) {
            throw new RunFailedException(String.valueOf(e.getMessage()));
        }
    }

    /** Says what the job has started from, if it takes checkpoints. */
    public static String noticeOf(HazelcastInstance hazelcast, Job job) {
        return CheckpointedJobs.noticeOf(hazelcast, job);
    }

    /** With {@code force}, the job goes on although its output may then lack or repeat records. */
    public static void resume(HazelcastInstance hazelcast, Job job, boolean force) {
        if (activeStatusOf(job) == JobStatus.SUSPENDED) {
            JobMetadata.setForced(hazelcast, job, force);
            job.resume();
        }
        awaitRunning(job, () -> false);
    }

    /** Unlike Jet's own restart, this tells whether the job has got its last snapshot and has come back. */
    public static void restart(HazelcastInstance hazelcast, Job job) {
        suspend(job);
        resume(hazelcast, job, false);
    }

    /** The job is cancelled if the caller gives up before it runs, or if it fails while it has no state to keep. */
    public static void awaitFirstStart(HazelcastInstance hazelcast, Job job, BooleanSupplier givenUp) {
        try {
            awaitRunning(job, givenUp);
        } catch (RunFailedException e) {
            String cause = suspendingFailureOf(job).orElse(null);
            if (cause == null || StreamJobs.hasSnapshot(hazelcast, job)) {
                throw e;
            }
            JobControl.cancel(job);
            throw new RunFailedException(cause);
        }
        if (givenUp.getAsBoolean()) {
            JobControl.cancel(job);
            throw new CancellationException();
        }
    }

    /** Returns once the job has been seen running, or the caller has given up. Throws if a failure stops the job. */
    private static void awaitRunning(Job job, BooleanSupplier givenUp) {
        // The set-up has its own timeout.
        for (Duration watched = Duration.ZERO; watched.compareTo(WATCH) < 0 && !givenUp.getAsBoolean(); ) {
            if (JobControl.hasEndedWithin(job, POLL)) {
                job.join();
                return;
            }
            throwIfSuspendedByFailure(job);
            JobStatus status = job.getStatus();
            watched = status == JobStatus.RUNNING || status == JobStatus.SUSPENDED ? watched.plus(POLL) : Duration.ZERO;
        }
    }

    /** Like {@link Job#join}, which would wait without end for a job that a failure has suspended. */
    public static void join(Job job) {
        while (!JobControl.hasEndedWithin(job, POLL)) {
            throwIfSuspendedByFailure(job);
        }
        job.join();
    }

    /** The failure that has suspended the job, if one has. */
    public static Optional<String> suspendingFailureOf(Job job) {
        try {
            return job.getStatus() == JobStatus.SUSPENDED
                    ? Optional.of(job.getSuspensionCause())
                            .filter(JobSuspensionCause::dueToError)
                            .map(cause -> Failures.withoutJavaFrames(cause.errorCause()))
                    : Optional.empty();
        } catch (IllegalStateException e) { // It has just been suspended or resumed.
            return Optional.empty();
        }
    }

    /** Whether the job has ended, or waits for somebody to deal with a failure. */
    public static boolean hasStopped(Job job) {
        return job.getStatus().isTerminal() || suspendingFailureOf(job).isPresent();
    }

    public static void throwIfSuspendedByFailure(Job job) {
        suspendingFailureOf(job).ifPresent(cause -> {
            throw new RunFailedException(
                    "the job is suspended, and keeps its state until it is resumed or cancelled. The cause: " + cause);
        });
    }

    private static JobStatus activeStatusOf(Job job) {
        JobStatus status = job.getStatus();
        if (status.isTerminal()) {
            throw new UsageException("the job has ended. Submit it again");
        }
        return status;
    }

    private static void checkKeepsState(Job job) {
        if (job.isLightJob() || job.getConfig().getProcessingGuarantee() == ProcessingGuarantee.NONE) {
            throw new UsageException(
                    "the job has no processing guarantee, so it would lose its state and its place in the input. Cancel it instead");
        }
    }
}
