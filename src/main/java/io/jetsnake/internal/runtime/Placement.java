package io.jetsnake.internal.runtime;

import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import java.util.HashMap;
import java.util.Map;

/**
 * Where a pool runs, and for whom.
 *
 * @param jobId seeds Python's hashes, and tells the cache which entries this job has refreshed
 * @param context what handlers read in {@code jetsnake.context()}, by the names of its attributes
 * @param firstWorkerIndex among the stage's workers in all pools
 * @param workerCount the most that there will be
 * @param gpuUsers how many workers each GPU has, in all pools of the member
 * @param attachments opens what {@link Uploads} has attached
 * @param classLoader for the pool's threads
 */
public record Placement(
        long jobId,
        Map<String, Object> context,
        int firstWorkerIndex,
        int workerCount,
        Map<String, Integer> gpuUsers,
        MemberSettings member,
        Deployment.Attachments attachments,
        Logs logs,
        ClassLoader classLoader) {
    /** The context that is known before any version is. */
    public static Map<String, Object> contextOf(String job, String id, String stage, String member, int workers) {
        return Map.of("job_name", job, "job_id", id, "stage_name", stage, "member", member, "worker_count", workers);
    }

    /** For one of several versions that run side by side. */
    public Placement forVersion(String name, boolean isShadow, Deployment.Attachments files) {
        Map<String, Object> facts = new HashMap<>(context);
        facts.put("is_shadow", isShadow);
        return new Placement(
                jobId,
                facts,
                firstWorkerIndex,
                workerCount,
                gpuUsers,
                member,
                files,
                logs.forVersion(name),
                classLoader);
    }
}
