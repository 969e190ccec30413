package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;
import java.util.Objects;
import java.util.function.Supplier;

/** Values that all members share for as long as a job exists, in all of its executions. They have to be of the JDK's types. */
public final class JobNotes {
    /** Holds {@link #UNCLAIMED}, and then the id of the one execution that may go on whatever was lost. */
    private static final String FORCED = "jetsnake.forced.1";

    private static final Long UNCLAIMED = 0L;
    private static final Long NO_EXECUTION = -1L;

    private JobNotes() {}

    /** The first proposal stands. */
    public static <T> T computeIfAbsent(ProcessorMetaSupplier.Context context, String key, Supplier<T> proposal) {
        IMap<String, T> notes = of(context);
        if (!notes.containsKey(key)) {
            notes.putIfAbsent(key, proposal.get());
        }
        return notes.get(key);
    }

    /** Whether a suspended job's next execution is to go on, although its output may then lack or repeat records. */
    public static void setForced(HazelcastInstance hazelcast, Job job, boolean isForced) {
        JetInternals.resourcesOf(hazelcast, job.getId()).set(FORCED, isForced ? UNCLAIMED : NO_EXECUTION);
    }

    static boolean isForced(ProcessorMetaSupplier.Context context) {
        IMap<String, Long> notes = of(context);
        notes.replace(FORCED, UNCLAIMED, context.executionId());
        return Objects.equals(notes.get(FORCED), context.executionId());
    }

    static <T> IMap<String, T> of(ProcessorMetaSupplier.Context context) {
        return JetInternals.resourcesOf(context.hazelcastInstance(), context.jobId());
    }
}
