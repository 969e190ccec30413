package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.versions.Remote;
import io.jetsnake.internal.versions.VersionStore;
import java.util.List;

/** Finds a job's updatable stages, from a member or a client. */
public final class Remotes {
    private Remotes() {}

    public static Remote of(HazelcastInstance hazelcast, Job job, String stage) {
        return new Remote(
                stage, () -> JobMetadata.of(hazelcast, job.getId()), () -> phaseOf(job), () -> namesIn(hazelcast, job));
    }

    /** None for a job that has ended, or has yet to start. Release 0.1.0 kept them among the job's resources. */
    public static List<String> namesIn(HazelcastInstance hazelcast, Job job) {
        if (phaseOf(job) == Remote.Phase.ENDED) {
            return List.of();
        }
        List<String> names = VersionStore.stagesIn(JobMetadata.of(hazelcast, job.getId()));
        return names.isEmpty() ? VersionStore.stagesIn(JobStorage.resourcesOf(hazelcast, job.getId())) : names;
    }

    /** A light job keeps nothing in the cluster, as if it had ended. */
    private static Remote.Phase phaseOf(Job job) {
        return job.isLightJob()
                ? Remote.Phase.ENDED
                : switch (job.getStatus()) {
                    case NOT_RUNNING, STARTING -> Remote.Phase.STARTING;
                    case SUSPENDED -> Remote.Phase.SUSPENDED;
                    case COMPLETED, FAILED -> Remote.Phase.ENDED;
                    default -> Remote.Phase.RUNNING;
                };
    }
}
