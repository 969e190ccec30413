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
import io.jetsnake.client.member.KeyOfPair;
import io.jetsnake.client.member.MapEntries;
import io.jetsnake.client.member.Outcomes;
import io.jetsnake.client.member.PartFile;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** Turns a {@link Plan} into a pipeline. The files of its stages are packed meanwhile, and may be removed afterwards. */
final class PlanCompiler {
    private record Output(GeneralStage<Object> stage, int parallelism) {}

    private final Pipeline pipeline = Pipeline.create();
    private final Pipeline checks = Pipeline.create();
    private final Map<String, Output> outputs = new HashMap<>();
    private final Transport transport;
    private final boolean detached;

    /** @param detached whether the job outlives this process. Then the checks set every Python stage up. */
    PlanCompiler(Plan plan, Transport transport, boolean detached) {
        this.transport = transport;
        this.detached = detached;
        plan.nodes().forEach(this::add);
    }

    Pipeline pipeline() {
        return pipeline;
    }

    /** Fails for a reason that the job would fail for. It may be empty. */
    Pipeline checks() {
        return checks;
    }

    private void add(Node node) {
        if (node instanceof Node.Items) {
            put(node, transport.readInto(pipeline, "items"), 1);
        } else if (node instanceof Node.ReadFiles read) {
            put(node, pipeline.readFrom(read.files().asSource()), 1);
        } else if (node instanceof Node.ReadMap read) {
            put(node, pipeline.readFrom(Sources.map(read.map())), 1);
        } else if (node instanceof Node.ReadJournal read) {
            addJournal(read);
        } else if (node instanceof Node.Rebalance spread) {
            Output input = output(spread.input());
            put(
                    node,
                    spread.byKey() ? input.stage.rebalance(new KeyOfPair()) : input.stage.rebalance(),
                    input.parallelism);
        } else if (node instanceof Node.Steps steps) {
            addSteps(steps);
        } else if (node instanceof Node.MapValues values) {
            addMapValues(values);
        } else if (node instanceof Node.RestoreOrder order) {
            put(node, InOrder.after((BatchStage<Object>) output(order.input()).stage), 1);
        } else if (node instanceof Node.Results results) {
            transport.writeFrom(output(results.input()).stage, "results");
        } else if (node instanceof Node.WriteMap write) {
            Output input = output(write.input());
            MapEntries.writeTo(tied(input.stage), write.map(), input.parallelism);
        } else {
            addFiles((Node.WriteFiles) node);
        }
    }

    private void addJournal(Node.ReadJournal read) {
        JournalInitialPosition start = read.fromOldest()
                ? JournalInitialPosition.START_FROM_OLDEST
                : JournalInitialPosition.START_FROM_CURRENT;
        EachMember.addJournalCheck(checks, read.map());
        put(
                read,
                MapEntries.journal(pipeline.setPreserveOrder(read.ordered()), read.map(), start, read.parallelism()),
                read.parallelism());
    }

    private void addSteps(Node.Steps steps) {
        GeneralStage<Object> input = output(steps.input()).stage;
        GeneralStage<Object> stage = input instanceof StreamStage<Object> stream
                ? stream.apply(PythonTransforms.flatMapUsingPython(steps.config(), Object.class))
                : ((BatchStage<Object>) input)
                        .apply(PythonTransforms.flatMapUsingPythonBatch(steps.config(), Object.class));
        put(steps, stage.setName(steps.name()).setLocalParallelism(steps.parallelism()), steps.parallelism());
        tryFirst(steps.config(), steps.name());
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
        // By the time, so that the files of several actions are read back in their order.
        String prefix = "part-" + System.currentTimeMillis() + "-"
                + UUID.randomUUID().toString().substring(0, 8) + "-";
        lines.writeTo(
                lines instanceof StreamStage
                        ? Sinks.files(write.directory())
                        : Sinks.fromProcessor(
                                "files", ProcessorMetaSupplier.of(1, new PartFile.Factory(write.directory(), prefix))));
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
