package io.jetsnake.client.member;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.ConsumerEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.MemberReport;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.List;

/** Jobs that do one thing on every member. */
public final class EachMember {
    private EachMember() {}

    /** Puts a serialized {@link MemberReport}, or the reason that there is none, into the map under each member's address. */
    public static Pipeline report(String map, long maxCacheBytes) {
        Pipeline pipeline = Pipeline.create();
        addTask(pipeline, "report", new Report(map, maxCacheBytes));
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

    /** A branch that fails if the map has no event journal, which Jet's source would say in its own terms. */
    public static void addJournalCheck(Pipeline pipeline, String map) {
        addTask(pipeline, "journal", new JournalCheck(map));
    }

    /** A branch that does the task on every member. */
    public static void addTask(Pipeline pipeline, String name, ConsumerEx<HazelcastInstance> task) {
        pipeline.readFrom(Sources.batchFromProcessor(name, ProcessorMetaSupplier.of(1, new Task(task))))
                .writeTo(Sinks.noop());
    }

    private record Task(ConsumerEx<HazelcastInstance> work) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new BlockingProcessor() {

                @Override
                protected void open(Context context) {
                    work.accept(context.hazelcastInstance());
                }
            };
        }
    }

    private record JournalCheck(String map) implements ConsumerEx<HazelcastInstance> {
        @Override
        public void acceptEx(HazelcastInstance member) {
            if (!member.getConfig().findMapConfig(map).getEventJournalConfig().isEnabled()) {
                throw new JetException("the map " + map + " has no event journal. Enable one in the members' "
                        + "configuration, or start them with 'jetsnake member --journal " + map + "'");
            }
        }
    }

    private record Report(String map, long maxCacheBytes) implements ConsumerEx<HazelcastInstance> {
        @Override
        public void acceptEx(HazelcastInstance member) throws IOException {
            Object report;
            try {
                report = MemberReport.afterPruning(member.getConfig(), maxCacheBytes);
            } catch (JetException e) {
                report = String.valueOf(e.getMessage());
            }
            var address = member.getCluster().getLocalMember().getAddress();
            // As bytes, since a map in the OBJECT format would read it without the job's classes.
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(report);
            }
            member.getMap(map).set(address.getHost() + ":" + address.getPort(), bytes.toByteArray());
        }
    }
}
