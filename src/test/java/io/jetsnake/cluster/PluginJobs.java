package io.jetsnake.cluster;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.PythonPlugin;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.Map;

/** Travels with the job, like {@link ClusterJobs}. */
final class PluginJobs {
    private PluginJobs() {}

    record Input(int id) {}

    record Output(int id, String feature, long answer, String origin) {}

    /** Takes the keys of the map "features", and crosses members with the results. */
    static Pipeline scoring(PythonServiceConfig config) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.<Integer, String>map("features"))
                .map(entry -> new Input(entry.getKey()))
                .apply(PythonTransforms.tryMapUsingPythonBatch(
                        config.setPlugin(new Doubler()).addLookupMap("features", Integer.class), Output.class))
                .setLocalParallelism(1)
                .rebalance(result -> result.input().id() / 7)
                .map(result -> Map.entry(
                        result.input().id(),
                        result.isFailure()
                                ? result.error().details()
                                : result.value().toString()))
                .writeTo(Sinks.map("results"));
        return pipeline;
    }

    /** Doubles numbers and counts other messages. It stalls for as long as the map "control" says so. */
    static final class Doubler implements PythonPlugin {
        private static final long serialVersionUID = 1L;

        private transient HazelcastInstance member;
        private long notes;

        @Override
        public Map<String, String> init(ProcessorMetaSupplier.Context context) {
            member = context.hazelcastInstance();
            member.getList("events").add("init");
            return Map.of("model", "v7");
        }

        @Override
        public void registerMetrics(MetricRegistry metrics) {
            metrics.register("notes", () -> notes);
        }

        @Override
        public Object receive(Object message) throws InterruptedException {
            if (message.equals("stall")) {
                while (member.getMap("control").replace("stall", "stalling") != null) {
                    Thread.sleep(20);
                }
                return null;
            }
            return message instanceof Long number ? 2 * number : ++notes;
        }

        @Override
        public void shutdown() {
            member.getList("events").add("shutdown after " + notes);
        }
    }
}
