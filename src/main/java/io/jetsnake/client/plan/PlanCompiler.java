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
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.SavedStateSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Turns a {@link Plan} into a pipeline. The files of its stages are packed meanwhile, and may be removed afterwards. */
final class PlanCompiler {
    private record Output(GeneralStage<Object> stage, int parallelism) {
        @SuppressWarnings("unchecked")
        static Output of(GeneralStage<?> stage, int parallelism) {
            return new Output((GeneralStage<Object>) stage, parallelism);
        }

        /** For a later stage with the same parallelism. */
        Output then(BiFunction<GeneralStage<Object>, Integer, GeneralStage<?>> next) {
            return of(next.apply(stage, parallelism), parallelism);
        }
    }

    private final Pipeline pipeline = Pipeline.create();
    private final Pipeline checks = Pipeline.create();
    private final Map<String, @Nullable Output> outputs = new HashMap<>();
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
        plan.nodes().forEach(node -> outputs.put(node.text("id"), add(node)));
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

    /** Returns what the node gives, or null for a sink. */
    private @Nullable Output add(PlanDocument node) {
        List<Output> inputs = node.texts("inputs").stream()
                .map(id -> requireNonNull(outputs.get(id), id))
                .toList();
        Output output = inputs.isEmpty() ? source(node) : stage(node, inputs.get(0), inputs);
        Owner owner = node.owner();
        if (owner != null) {
            DagHook.describe(requireNonNull(output).stage, owner);
        }
        return output;
    }

    private @Nullable Output source(PlanDocument node) {
        return switch (node.text("kind")) {
            case "items" -> Output.of(transport.readInto(pipeline, "items"), 1);
            case "read_files" -> Output.of(pipeline.readFrom(node.files().asSource()), 1);
            case "read_map" -> Output.of(pipeline.readFrom(Sources.map(node.text("map"))), 1);
            case "read_journal" -> journal(node, node.count("parallelism"));
            case "read_state" -> Output.of(pipeline.readFrom(SavedStateSource.of(node.savedState())), 1);
            case "read_kafka" ->
                Output.of(Kafka.read(pipeline, node.topics(), node.count("parallelism")), node.count("parallelism"));
            case "start" ->
                Output.of(
                        node.flag("is_stream")
                                ? DagHook.mark(
                                        Seed.stream(pipeline, node.count("parallelism")), DagHook.Role.SAVES_NOTHING)
                                : Seed.batch(pipeline),
                        node.count("parallelism"));
            case "folder" -> {
                OutputFolder folder = new OutputFolder(node.text("directory"), node.text("mode"), node.text("prefix"));
                folders.add(folder);
                if (!detached) { // Otherwise the output may be that of the job which this one goes on from.
                    EachMember.addTask(checks, "folder", folder.task(OutputFolder.Step.CHECK));
                }
                yield null;
            }
            default -> throw new IllegalArgumentException("a plan has no source of the kind " + node.text("kind"));
        };
    }

    private @Nullable Output stage(PlanDocument node, Output input, List<Output> inputs) {
        return switch (node.text("kind")) {
            case "steps" -> steps(node, input.stage);
            case "map_values" -> mapValues(node, input.stage);
            case "with_partitions" -> input.then(JournalHeartbeats::after);
            case "rebalance" ->
                input.then(
                        (stage, unused) -> node.flag("by_key") ? stage.rebalance(new RoutingKey()) : stage.rebalance());
            case "restore_order" -> Output.of(InOrder.after((BatchStage<Object>) input.stage), 1);
            case "side" ->
                input.then((stage, parallelism) -> node.count("side") == 0
                        ? SideOutputs.without(stage, parallelism)
                        : SideOutputs.only(stage, node.count("side"), parallelism, isStream));
            case "timestamps" ->
                input.then((stage, parallelism) ->
                        Watermarks.after((StreamStage<Object>) stage, node.watermarks(), parallelism));
            case "union" -> inputs.stream().reduce(PlanCompiler::merged).orElseThrow();
            case "initial_state" -> {
                DagHook.initialize(input.stage, (BatchStage<Object>) inputs.get(1).stage, node.text("version"));
                yield null;
            }
            case "join" ->
                input.then((left, parallelism) -> Keyed.join(left, (BatchStage<Object>) inputs.get(1).stage)
                        .setLocalParallelism(parallelism));
            default -> {
                sink(node, input.stage, input.parallelism);
                yield null;
            }
        };
    }

    private void sink(PlanDocument node, GeneralStage<Object> stage, int parallelism) {
        switch (node.text("kind")) {
            case "results" -> transport.writeFrom(stage, "results");
            case "discard" -> stage.writeTo(Sinks.noop());
            case "write_map" -> MapEntries.writeTo(tied(stage), node.text("map"), parallelism);
            case "write_kafka" -> Kafka.write(tied(stage), node.topics());
            case "write_csv" ->
                tied(stage).writeTo(Sinks.fromProcessor("csv", ProcessorMetaSupplier.of(parallelism, node.csvFiles())));
            case "write_files" ->
                tied(stage)
                        .writeTo(Sinks.fromProcessor(
                                "files",
                                stage instanceof StreamStage
                                        ? streamFolder(node.text("directory"))
                                        : ProcessorMetaSupplier.of(
                                                1, new PartFile.Factory(node.text("directory"), node.text("prefix")))));
            default -> throw new IllegalArgumentException("a plan has no node of the kind " + node.text("kind"));
        }
    }

    private StreamFolder streamFolder(String directory) {
        return new StreamFolder(
                directory,
                folders.stream()
                        .filter(folder -> detached && folder.directory().equals(directory))
                        .findAny()
                        .orElse(null));
    }

    private static Output merged(Output one, Output other) {
        GeneralStage<Object> both = one.stage instanceof StreamStage<Object> stream
                ? stream.merge((StreamStage<Object>) other.stage)
                : ((BatchStage<Object>) one.stage).merge((BatchStage<Object>) other.stage);
        int parallelism = Math.max(one.parallelism, other.parallelism);
        return new Output(both.setLocalParallelism(parallelism), parallelism);
    }

    private Output journal(PlanDocument node, int parallelism) {
        JournalInitialPosition start = node.flag("from_oldest")
                ? JournalInitialPosition.START_FROM_OLDEST
                : JournalInitialPosition.START_FROM_CURRENT;
        EachMember.addJournalCheck(checks, node.text("map"));
        return Output.of(
                MapEntries.journal(pipeline, node.text("map"), start, parallelism, node.journal()), parallelism);
    }

    /** The steps of a Python program that share a worker. */
    private Output steps(PlanDocument node, GeneralStage<Object> input) {
        PythonServiceConfig config = node.stepsConfig();
        GeneralStage<Object> stage = node.flag("is_keyed")
                ? Keyed.stateful(input, config)
                : input instanceof StreamStage<Object> stream
                        ? stream.apply(PythonTransforms.flatMapUsingPython(config, Object.class))
                        : ((BatchStage<Object>) input)
                                .apply(PythonTransforms.flatMapUsingPythonBatch(config, Object.class));
        if (!node.flag("is_keyed")) { // The job itself does not start before those have.
            tryFirst(config, node.text("name"));
        }
        int parallelism = node.count("parallelism");
        return Output.of(stage.setName(node.text("name")).setLocalParallelism(parallelism), parallelism);
    }

    /** Passes the value of each entry through a project's handler. Without a map for errors, a bad record fails the job. */
    @SuppressWarnings("unchecked")
    private Output mapValues(PlanDocument node, GeneralStage<?> entries) {
        PythonServiceConfig config = ((PythonServiceConfig) node.get("config")).setInputFn(new Outcomes.ValueOfEntry());
        String errors = node.text("errors").isEmpty() ? null : node.text("errors");
        if (errors == null) {
            config.setMaxConsecutiveFailures(0);
        }
        int parallelism = node.count("parallelism");
        var results = ((StreamStage<Map.Entry<Object, Object>>) entries)
                .apply(PythonTransforms.<Map.Entry<Object, Object>, Object>tryMapUsingPython(config, Object.class))
                .setName(node.text("id"))
                .setLocalParallelism(parallelism);
        tryFirst(config, "check");
        return Output.of(Outcomes.split(results, errors, parallelism), parallelism);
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
}
