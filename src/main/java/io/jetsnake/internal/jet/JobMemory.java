package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What one member remembers of a job from one execution to the next, whatever becomes of the cluster's data. */
final class JobMemory {
    /** In the member's user context, since a job that brings Jetsnake along has statics of its own. */
    private static final String KEY = "jetsnake.jobMemory.1";

    /** A member does not hear of every job's end, so it forgets the jobs that it has seen least recently. */
    private static final int MAX_JOBS = 1000;

    private JobMemory() {}

    /** Any thread may use the map. Its values have to be of the JDK's types, or they would keep a job's class loader. */
    @SuppressWarnings("unchecked")
    static Map<String, Object> of(ProcessorMetaSupplier.Context context) {
        var jobs = (Map<Long, Map<String, Object>>) context.hazelcastInstance()
                .getUserContext()
                .computeIfAbsent(KEY, unused -> new LinkedHashMap<>(16, 0.75f, true));
        synchronized (jobs) {
            Map<String, Object> memory = jobs.computeIfAbsent(context.jobId(), unused -> new ConcurrentHashMap<>());
            if (jobs.size() > MAX_JOBS) {
                jobs.remove(jobs.keySet().iterator().next());
            }
            return memory;
        }
    }
}
