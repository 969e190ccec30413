package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.hazelcast.Pipelines;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings with which a stream keeps its state through faults, and what a client needs to know of such a job. */
public final class StreamJobs {
    /** The last snapshot waits for the call under way, and for an outage. */
    public static final Duration MAX_SUSPENSION_TIME = Duration.ofMinutes(10);

    /** A cancel waits for cleanup.sh, which by default may take five minutes. */
    public static final int CANCEL_MINUTES = 6;

    private static final Duration POLL = Duration.ofMillis(20);

    private StreamJobs() {}

    /** The latest of that name. Jet's own search misses a job for a few seconds after its coordinator has left. */
    public static @Nullable Job named(HazelcastInstance hazelcast, String name) {
        Job found = hazelcast.getJet().getJob(name);
        return found != null && !found.getStatus().isTerminal()
                ? found
                : hazelcast.getJet().getJobs().stream()
                        .filter(job -> !job.isLightJob() && !job.getStatus().isTerminal() && name.equals(job.getName()))
                        .findAny()
                        .orElse(found);
    }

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

    public static boolean isStream(Pipeline pipeline) {
        return Pipelines.hasStreamSource(pipeline);
    }

    /** For a job with a processing guarantee. */
    public static JobConfig keepingState(Pipeline pipeline, JobConfig config) {
        // Without a first snapshot, an early restart has a source choose its start anew. But Jet takes none
        // before a join has read its bounded side. Hazelcast knows the argument from 5.7 on.
        if (config.getArgument(JobConfigArguments.REQUIRE_SNAPSHOT_BEFORE_PROCESSING) == null
                && !Pipelines.hasBatchSource(pipeline)) {
            config.setArgument(JobConfigArguments.REQUIRE_SNAPSHOT_BEFORE_PROCESSING, true);
        }
        return config.setSuspendOnFailure(true);
    }

    public static boolean hasSnapshot(HazelcastInstance hazelcast, Job job) {
        return JobStorage.lastSnapshot(hazelcast, job.getId()) >= 0;
    }

    /** Whether the cluster has refused a job because it takes no uploads. */
    public static boolean isUploadRefusal(JetException refusal) {
        return String.valueOf(refusal.getMessage()).contains("upload resources");
    }
}
