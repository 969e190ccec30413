package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.Objects;
import java.util.function.Supplier;

/** Values that all members share for as long as a job exists, in all of its executions. They have to be of the JDK's types. */
public final class JobMetadata {
    private static final String MAP = "jetsnake.1";

    /** Holds {@link #UNCLAIMED}, and then the id of the one execution that may go on whatever was lost. */
    private static final String FORCED = "jetsnake.forced.1";

    private static final String MIGRATED = "jetsnake.migrated.1";
    private static final Long UNCLAIMED = 0L;
    private static final Long NO_EXECUTION = -1L;

    private JobMetadata() {}

    /** The first proposal stands. */
    public static <T> T computeIfAbsent(ProcessorMetaSupplier.Context context, String key, Supplier<T> proposal) {
        IMap<String, T> metadata = of(context);
        if (!metadata.containsKey(key)) {
            metadata.putIfAbsent(key, proposal.get());
        }
        return metadata.get(key);
    }

    /** Whether a suspended job's next execution is to go on, although its output may then lack or repeat records. */
    public static void setForced(HazelcastInstance hazelcast, Job job, boolean isForced) {
        of(hazelcast, job.getId()).set(FORCED, isForced ? UNCLAIMED : NO_EXECUTION);
    }

    static boolean isForced(ProcessorMetaSupplier.Context context) {
        IMap<String, Long> metadata = of(context);
        metadata.replace(FORCED, UNCLAIMED, context.executionId());
        return Objects.equals(metadata.get(FORCED), context.executionId());
    }

    static <T> IMap<String, T> of(ProcessorMetaSupplier.Context context) {
        return of(context.hazelcastInstance(), context.jobId());
    }

    static <T> IMap<String, T> of(HazelcastInstance hazelcast, long jobId) {
        return JobStorage.mapOf(hazelcast, jobId, MAP);
    }

    /** For before a stage or a service starts. Release 0.1.0 named no version, and kept these among the job's resources. */
    static void migrate(StageSettings settings, ProcessorMetaSupplier.Context context) {
        if (settings.has(Setting.LIBRARY_VERSION)
                || context.isLightJob()
                || of(context).containsKey(MIGRATED)) {
            return;
        }
        IMap<String, Object> resources = JobStorage.resourcesOf(context.hazelcastInstance(), context.jobId());
        for (String key : resources.keySet()) {
            Object value = key.startsWith("jetsnake.") ? resources.get(key) : null;
            if (value != null) {
                of(context).putIfAbsent(key, value);
            }
        }
        of(context).set(MIGRATED, true);
    }
}
