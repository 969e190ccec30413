package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;
import java.util.function.Supplier;

/** Values that are fixed once for a job, on all members and in all executions. They have to be of the JDK's types. */
public final class JobNotes {
    private JobNotes() {}

    public static <T> T computeIfAbsent(ProcessorMetaSupplier.Context context, String key, Supplier<T> proposal) {
        IMap<String, T> notes = JetInternals.resourcesOf(context.hazelcastInstance(), context.jobId());
        if (!notes.containsKey(key)) {
            notes.putIfAbsent(key, proposal.get());
        }
        return notes.get(key);
    }
}
