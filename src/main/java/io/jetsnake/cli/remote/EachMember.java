package io.jetsnake.cli.remote;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.MemberReport;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.List;
import java.util.Map;

/** Jobs that do one thing on every member. */
public final class EachMember {
    private EachMember() {}

    /** Puts a {@link MemberReport}, or the reason that there is none, into the map under each member's address. */
    public static Pipeline report(String map, long maxCacheBytes) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(SourceBuilder.batch("report", context -> context.hazelcastInstance())
                        .<Map.Entry<String, Object>>fillBufferFn((member, buffer) -> {
                            buffer.add(Map.entry(addressOf(member), reportOf(member, maxCacheBytes)));
                            buffer.close();
                        })
                        .distributed(1)
                        .build())
                .writeTo(Sinks.map(map));
        return pipeline;
    }

    /** Sets the project up and imports its handler, and gives it nothing to do. */
    public static Pipeline start(PythonServiceConfig config) {
        Pipeline pipeline = Pipeline.create();
        addStart(pipeline, config, "check");
        return pipeline;
    }

    /** The same, as one branch of a pipeline. */
    public static void addStart(Pipeline pipeline, PythonServiceConfig config, String name) {
        BatchStage<String> nothing = pipeline.readFrom(TestSources.items(List.<String>of()));
        nothing.apply(PythonTransforms.mapUsingPythonBatch(config))
                .setName(name)
                .setLocalParallelism(1)
                .writeTo(Sinks.noop());
    }

    private static String addressOf(HazelcastInstance member) {
        var address = member.getCluster().getLocalMember().getAddress();
        return address.getHost() + ":" + address.getPort();
    }

    private static Object reportOf(HazelcastInstance member, long maxCacheBytes) {
        try {
            return MemberReport.afterPruning(member.getConfig(), maxCacheBytes);
        } catch (JetException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
