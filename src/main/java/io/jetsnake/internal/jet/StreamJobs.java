package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.hazelcast.Pipelines;
import org.jspecify.annotations.Nullable;

/** The settings with which a stream keeps its state through faults, and what a client needs to know of such a job. */
public final class StreamJobs {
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
