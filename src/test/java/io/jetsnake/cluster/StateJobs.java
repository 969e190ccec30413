package io.jetsnake.cluster;

import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.Map;

/** The stateful pipeline that goes to member processes. This class travels with the job, so it knows nothing of JUnit. */
final class StateJobs {
    static final int KEYS = 97;

    private StateJobs() {}

    /** A key has some events close together, and then a gap. */
    static long keyOf(long number) {
        return number / 3 % KEYS;
    }

    /** The numbers up to the limit in the control map, each its own timestamp. Outputs are "name=value", for a map. */
    static Pipeline sessions(PythonServiceConfig config, String control, String results) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(SourceBuilder.timestampedStream(
                                "numbers",
                                context -> Map.entry(
                                        context.hazelcastInstance().<String, Long>getMap(control), new long[1]))
                        .<Long>fillBufferFn((source, buffer) -> {
                            long[] next = source.getValue();
                            for (long end = Math.min(
                                            next[0] + 100, source.getKey().getOrDefault("limit", 0L));
                                    next[0] < end;
                                    next[0]++) {
                                buffer.add(next[0], next[0]);
                            }
                        })
                        .createSnapshotFn(source -> source.getValue()[0])
                        .restoreSnapshotFn((source, saved) -> source.getValue()[0] = saved.get(0))
                        .build())
                .withNativeTimestamps(0)
                .apply(PythonTransforms.<Long, String>flatMapStatefulUsingPython(
                        StateJobs::keyOf, config, String.class))
                .setLocalParallelism(2)
                .writeTo(Sinks.map(results, output -> output.split("=")[0], output -> output.split("=")[1]));
        return pipeline;
    }
}
