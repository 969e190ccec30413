package io.jetsnake.client.plan;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.Transport;
import io.jetsnake.client.member.EachMember;
import io.jetsnake.client.member.InOrder;
import io.jetsnake.client.member.JournalHeartbeats;
import io.jetsnake.client.member.Kafka;
import io.jetsnake.client.member.Keyed;
import io.jetsnake.client.member.MapEntries;
import io.jetsnake.client.member.Outcomes;
import io.jetsnake.client.member.OutputFolder;
import io.jetsnake.client.member.PartFile;
import io.jetsnake.client.member.RoutingKey;
import io.jetsnake.client.member.Seed;
import io.jetsnake.client.member.SideOutputs;
import io.jetsnake.client.member.StreamFolder;
import io.jetsnake.client.member.Watermarks;
import io.jetsnake.internal.dag.DagHook;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns a {@link Plan} into a pipeline. The files of its stages are packed meanwhile, and may be removed afterwards. */
final class PlanCompiler {
    private record Output(GeneralStage<Object> stage, int parallelism) {}

    private final Pipeline pipeline = Pipeline.create();
    private final Pipeline checks = Pipeline.create();
    private final Map<String, Output> outputs = new HashMap<>();
    private final Transport transport;
    private final boolean detached;
    private final boolean isStream;
    private final List<OutputFolder> folders = new ArrayList<>();

    /** @param detached whether the job outlives this process. Then the checks set every Python stage up. */
    PlanCompiler(Plan plan, Transport transport, boolean detached) {
        this.transport = transport;
        this.detached = detached;
        this.isStream = plan.isStream();
        pipeline.setPreserveOrder(plan.isOrdered());
        plan.nodes().forEach(this::add);
    }

    Pipeline pipeline() {
        return pipeline;
    }

    /** Fails for a reason that the job would fail for. It may be empty. */
    Pipeline checks() {
        return checks;
    }

    /** Does one step for all of the job's output folders. It may be empty. */
    Pipeline folders(OutputFolder.Step step) {
        Pipeline tasks = Pipeline.create();
        folders.forEach(folder -> EachMember.addTask(tasks, "folder", folder.task(step)));
        return tasks;
    }

    private void add(Node node) {
        if (!addSource(node) && !addStage(node)) {
            addSink(node);
        }
    }

    private boolean addSource(Node node) {
        if (node instanceof Node.Items) {
            put(node, transport.readInto(pipeline, "items"), 1);
        } else if (node instanceof Node.ReadFiles read) {
            put(node, pipeline.readFrom(read.files().asSource()), 1);
        } else if (node instanceof Node.ReadMap read) {
            put(node, pipeline.readFrom(Sources.map(read.map())), 1);
        } else if (node instanceof Node.ReadJournal read) {
            addJournal(read);
        } else if (node instanceof Node.ReadKafka read) {
            put(node, Kafka.read(pipeline, read.topics(), read.parallelism()), read.parallelism());
        } else if (node instanceof Node.Start start) {
            put(
                    node,
                    start.isStream() ? Seed.stream(pipeline, start.parallelism()) : Seed.batch(pipeline),
                    start.parallelism());
        }
        return outputs.containsKey(node.id());
    }

    @SuppressWarnings("unchecked")
    private boolean addStage(Node node) {
        if (node instanceof Node.Rebalance spread) {
            Output input = output(spread.input());
            put(
                    node,
                    spread.byKey() ? input.stage.rebalance(new RoutingKey()) : input.stage.rebalance(),
                    input.parallelism);
        } else if (node instanceof Node.WithPartitions entries) {
            Output input = output(entries.input());
            put(node, JournalHeartbeats.after(input.stage, input.parallelism), input.parallelism);
        } else if (node instanceof Node.Steps steps) {
            addSteps(steps);
        } else if (node instanceof Node.MapValues values) {
            addMapValues(values);
        } else if (node instanceof Node.RestoreOrder order) {
            put(node, InOrder.after((BatchStage<Object>) output(order.input()).stage), 1);
        } else if (node instanceof Node.Side side) {
            Output input = output(side.input());
            put(
                    node,
                    side.side() == 0
                            ? SideOutputs.without(input.stage, input.parallelism)
                            : SideOutputs.only(input.stage, side.side(), input.parallelism, isStream),
                    input.parallelism);
        } else if (node instanceof Node.Timestamps times) {
            Output input = output(times.input());
            put(
                    node,
                    Watermarks.after((StreamStage<Object>) input.stage, times.watermarks(), input.parallelism),
                    input.parallelism);
        } else if (node instanceof Node.Union union) {
            Output all = union.inputs().stream()
                    .map(this::output)
                    .reduce(PlanCompiler::merged)
                    .orElseThrow();
            put(node, all.stage, all.parallelism);
        } else if (node instanceof Node.Join join) {
            Output left = output(join.left());
            put(
                    node,
                    Keyed.join(left.stage, (BatchStage<Object>) output(join.right()).stage)
                            .setLocalParallelism(left.parallelism),
                    left.parallelism);
        }
        return outputs.containsKey(node.id());
    }

    private void addSink(Node node) {
        if (node instanceof Node.Results results) {
            transport.writeFrom(output(results.input()).stage, "results");
        } else if (node instanceof Node.WriteMap write) {
            Output input = output(write.input());
            MapEntries.writeTo(tied(input.stage), write.map(), input.parallelism);
        } else if (node instanceof Node.WriteKafka write) {
            Kafka.write(tied(output(write.input()).stage), write.topic());
        } else if (node instanceof Node.WriteCsv write) {
            Output input = output(write.input());
            tied(input.stage)
                    .writeTo(Sinks.fromProcessor("csv", ProcessorMetaSupplier.of(input.parallelism, write.files())))
                    .setLocalParallelism(input.parallelism);
        } else if (node instanceof Node.Discard discard) {
            output(discard.input()).stage.writeTo(Sinks.noop());
        } else if (node instanceof Node.Folder output) {
            folders.add(output.folder());
            EachMember.addTask(checks, "folder", output.folder().task(OutputFolder.Step.CHECK));
        } else {
            addFiles((Node.WriteFiles) node);
        }
    }

    private static Output merged(Output one, Output other) {
        GeneralStage<Object> both = one.stage instanceof StreamStage<Object> stream
                ? stream.merge((StreamStage<Object>) other.stage)
                : ((BatchStage<Object>) one.stage).merge((BatchStage<Object>) other.stage);
        int parallelism = Math.max(one.parallelism, other.parallelism);
        return new Output(both.setLocalParallelism(parallelism), parallelism);
    }

    private void addJournal(Node.ReadJournal read) {
        JournalInitialPosition start = read.fromOldest()
                ? JournalInitialPosition.START_FROM_OLDEST
                : JournalInitialPosition.START_FROM_CURRENT;
        EachMember.addJournalCheck(checks, read.map());
        DagHook.of(pipeline);
        put(read, MapEntries.journal(pipeline, read.map(), start, read.parallelism()), read.parallelism());
    }

    private void addSteps(Node.Steps steps) {
        GeneralStage<Object> input = output(steps.input()).stage;
        GeneralStage<Object> stage = steps.isKeyed()
                ? Keyed.stateful(input, steps.config())
                : input instanceof StreamStage<Object> stream
                        ? stream.apply(PythonTransforms.flatMapUsingPython(steps.config(), Object.class))
                        : ((BatchStage<Object>) input)
                                .apply(PythonTransforms.flatMapUsingPythonBatch(steps.config(), Object.class));
        put(steps, stage.setName(steps.name()).setLocalParallelism(steps.parallelism()), steps.parallelism());
        if (!steps.isKeyed()) { // The job itself does not start before those have.
            tryFirst(steps.config(), steps.name());
        }
    }

    @SuppressWarnings("unchecked")
    private void addMapValues(Node.MapValues values) {
        PythonServiceConfig config = values.config().setInputFn(new Outcomes.ValueOfEntry());
        if (values.errorMap() == null) {
            config.setMaxConsecutiveFailures(0);
        }
        var results = ((StreamStage<Map.Entry<Object, Object>>) (GeneralStage<?>) output(values.input()).stage)
                .apply(PythonTransforms.<Map.Entry<Object, Object>, Object>tryMapUsingPython(config, Object.class))
                .setName(values.id())
                .setLocalParallelism(values.parallelism());
        put(values, Outcomes.split(results, values.errorMap(), values.parallelism()), values.parallelism());
        tryFirst(config, "check");
    }

    private void addFiles(Node.WriteFiles write) {
        GeneralStage<Object> lines = tied(output(write.input()).stage);
        lines.writeTo(
                lines instanceof StreamStage
                        ? Sinks.fromProcessor("files", new StreamFolder(write.directory()))
                        : Sinks.fromProcessor(
                                "files",
                                ProcessorMetaSupplier.of(1, new PartFile.Factory(write.directory(), write.prefix()))));
    }

    private GeneralStage<Object> tied(GeneralStage<Object> stage) {
        if (!detached) {
            transport.guard(stage);
        }
        return stage;
    }

    private void tryFirst(PythonServiceConfig config, String name) {
        if (detached) {
            EachMember.addStart(checks, config, name);
        }
    }

    private Output output(String id) {
        return requireNonNull(outputs.get(id), id);
    }

    @SuppressWarnings("unchecked")
    private void put(Node node, GeneralStage<?> stage, int parallelism) {
        if (outputs.put(node.id(), new Output((GeneralStage<Object>) stage, parallelism)) != null) {
            throw new IllegalArgumentException("two nodes have the id " + node.id());
        }
    }
}
