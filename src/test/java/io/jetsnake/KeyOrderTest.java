package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapStatefulUsingPython;
import static io.jetsnake.PythonTransforms.mapStatefulUsingPythonBatch;
import static io.jetsnake.PythonTransforms.mapUsingPython;
import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.ServiceFactories;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.test.TestSources;
import com.hazelcast.map.IMap;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stateful stage does in a pipeline that has no settings. Each item is a number, and its key is the rest by 50. */
class KeyOrderTest extends WithProject {
    private static final int ITEMS = 20_000;
    private static final int KEYS = 50;
    private static final FunctionEx<String, Integer> KEY = item -> Integer.parseInt(item.split(" ")[0]) % KEYS;

    /** It reads all states before it writes any, and answers with the item, its key's count and its key's item before. */
    private static final String COUNT = """
            def transform_list(items, states):
                before = [state.value or (0, None) for state in states]
                for item, state, (count, _) in zip(items, states, before):
                    state.value = count + 1, item
                return [f"{item} {count + 1} {last}" for item, (count, last) in zip(items, before)]
            """;

    private final Pipeline pipeline = Pipeline.create();
    private final List<String> results = Jobs.newList();

    @Test
    void aKeysItemsKeepTheirOrderThroughParallelStagesThatKeepTheirProcesses() {
        PythonServiceConfig parse = project.file("parse.py", """
                import os
                print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
                transform_list = list
                """).module("parse");
        numbers()
                .map(String::strip)
                .setLocalParallelism(4)
                .apply(mapUsingPythonBatch(parse))
                .setLocalParallelism(3)
                .apply(counts(project.handler(COUNT)))
                .writeTo(Jobs.into(results));
        Jobs.member().getJet().newJob(pipeline).join();
        assertAllAreCounted();
        assertThat(project.evidence("pids")).hasSize(3);
    }

    @Test
    void localParallelismHoldsWhereThePipelinePreservesOrder() {
        pipeline.setPreserveOrder(true);
        String counted = "import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)\n";
        numbers()
                .apply(mapUsingPythonBatch(project.file("same.py", counted + "transform_list = list")
                        .module("same")))
                .setLocalParallelism(2)
                .apply(counts(project.handler(counted + COUNT)))
                .setLocalParallelism(3)
                .writeTo(Jobs.into(results));
        Jobs.member().getJet().newJob(pipeline).join();
        assertAllAreCounted();
        assertThat(project.evidence("pids")).hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMapEndsWithEachKeysLastValue(boolean updating) {
        String name = UUID.randomUUID().toString();
        // Each map key gets two values in a row, so that many pairs fall into two writes.
        FunctionEx<String, Integer> mapKey = row -> KEY.apply(row) + KEYS * (Integer.parseInt(row.split(" ")[1]) / 2);
        numbers()
                .apply(counts(project.handler(COUNT)))
                .map(String::strip)
                .setLocalParallelism(4)
                .writeTo(
                        updating
                                ? Sinks.<String, Integer, String>mapWithUpdating(name, mapKey, (old, row) -> row)
                                : Sinks.map(name, mapKey, row -> row));
        Jobs.member().getJet().newJob(pipeline).join();
        IMap<Integer, String> map = Jobs.member().getMap(name);
        Map<Integer, String> last =
                expected().stream().collect(Collectors.toMap(mapKey, row -> row, (old, row) -> row));
        assertThat(Map.copyOf(map)).isEqualTo(last);
        map.destroy();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rebalance", "async", "sink"})
    void aPipelineThatGivesTheOrderUpIsRefusedUnlessThatDoesNotMatter(String how) {
        assertThatThrownBy(() -> Jobs.member().getJet().newJob(disordered(how, project.handler(COUNT))))
                .hasMessageContaining("would reorder a key's items")
                .hasMessageContaining("setKeepOrder(false)");
        Jobs.member()
                .getJet()
                .newJob(disordered(how, project.handler(COUNT).setKeepOrder(false)))
                .join();
        assertThat(results).hasSize(100);
    }

    @Test
    void otherBranchesMayRebalance() {
        BatchStage<String> numbers = numbers();
        numbers.rebalance().map(String::strip).writeTo(Sinks.noop());
        numbers.apply(counts(project.handler(COUNT)))
                .rebalance()
                .map(String::strip)
                .writeTo(Jobs.into(results));
        Jobs.member().getJet().newJob(pipeline).join();
        assertAllAreCounted();
    }

    @Test
    void aStreamWithoutAGuaranteeIsRefusedUnlessItsStateMayBeLost() {
        assertThat(Jobs.failure(Jobs.member().getJet().newJob(stream(project.handler(COUNT)))))
                .contains("without a processing guarantee", "PythonJobs.newJob", "setAllowStateLoss(true)");
        Job job = Jobs.member().getJet().newJob(stream(project.handler(COUNT).setAllowStateLoss(true)));
        Waiting.await().until(() -> results.equals(List.of("7 1 None")));
        Jobs.cancel(job);
    }

    @Test
    void aBoundedSourceThatIsMergedWithAStreamCountsOnce() {
        List<String> live = Jobs.newList();
        StreamStage<String> history =
                pipeline.readFrom(TestSources.items("0", "50")).addTimestamps(item -> 0L, 0);
        pipeline.readFrom(Jobs.from(live))
                .withTimestamps(item -> 1L, 0)
                .merge(history)
                .apply(mapStatefulUsingPython(KEY, project.handler(COUNT), String.class))
                .writeTo(Jobs.into(results));
        live.add("100");
        Job job = PythonJobs.newJob(Jobs.member(), pipeline, new JobConfig());
        Waiting.await().until(() -> results.size() == 3);
        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        live.add("150");
        job.resume();
        Waiting.await().until(() -> results.stream().anyMatch(row -> row.startsWith("150")));
        Jobs.cancel(job);
        assertThat(results).containsExactly("0 1 None", "50 2 0", "100 3 50", "150 4 100");
    }

    @Test
    void oneThatIsMergedTwiceIsRefused() {
        StreamStage<String> history = numbers().addTimestamps(item -> 0L, 0);
        pipeline.readFrom(Jobs.from(List.<String>of()))
                .withTimestamps(item -> 1L, 0)
                .merge(history.filter(String::isEmpty))
                .merge(history.filter(String::isBlank))
                .apply(mapStatefulUsingPython(KEY, project.handler(COUNT), String.class))
                .writeTo(Sinks.noop());
        assertThatThrownBy(() -> PythonJobs.newJob(Jobs.member(), pipeline)).hasMessageContaining("Merge its branches");
    }

    @Test
    void aPeekBeforeAnUpdatableStageSeesThePlainResults() {
        numbers()
                .apply(counts(project.handler(COUNT)))
                .peek(String::isEmpty, String::strip)
                .apply(mapUsingPythonBatch(project.file("same.py", "transform_list = list")
                        .module("same")
                        .setUpdatable(true)))
                .writeTo(Jobs.into(results));
        PythonJobs.newJob(Jobs.member(), pipeline).join();
        assertThat(results).hasSize(ITEMS);
    }

    @Test
    void aCanaryAfterAStatefulStageTakesWholeKeys() {
        List<String> live = Jobs.newList();
        String labels = "transform_list = lambda rows: [row.split()[0] + ' %s' for row in rows]";
        pipeline.readFrom(Jobs.from(live))
                .withoutTimestamps()
                .apply(mapStatefulUsingPython(KEY, project.handler(COUNT), String.class))
                .apply(mapUsingPython(project.file("old.py", labels.formatted("old"))
                        .module("old")
                        .setUpdatable(true)))
                .setName("score")
                .writeTo(Jobs.into(results));
        Job job = PythonJobs.newJob(Jobs.member(), pipeline);
        RunningStage.of(Jobs.member(), job, "score")
                .canary(project.file("new.py", labels.formatted("new")).module("new"), 0.5)
                .join();
        live.addAll(Jobs.numbers(20 * KEYS));
        Waiting.await().until(() -> results.size() == live.size());
        Jobs.cancel(job);
        assertThat(results.stream().map(row -> row.split(" ")[1]).distinct()).containsExactlyInAnyOrder("old", "new");
        assertThat(results.stream()
                        .map(row -> KEY.apply(row) + row.split(" ")[1])
                        .distinct())
                .hasSize(KEYS);
    }

    /** Sorted, since AssertJ compares lists in any order in quadratic time. */
    private void assertAllAreCounted() {
        assertThat(results.stream().sorted())
                .isEqualTo(expected().stream().sorted().toList());
    }

    private BatchStage<String> numbers() {
        return pipeline.readFrom(TestSources.items(Jobs.numbers(ITEMS)));
    }

    private Pipeline stream(PythonServiceConfig config) {
        Pipeline own = Pipeline.create();
        own.readFrom(Jobs.from(List.of("7")))
                .withoutTimestamps()
                .apply(mapStatefulUsingPython(KEY, config, String.class))
                .writeTo(Jobs.into(results));
        return own;
    }

    private Pipeline disordered(String how, PythonServiceConfig config) {
        Pipeline own = Pipeline.create();
        BatchStage<String> items = own.readFrom(TestSources.items(Jobs.numbers(100)));
        BatchStage<String> counted = (switch (how) {
                    case "rebalance" -> items.rebalance().map(String::strip);
                    case "async" ->
                        items.mapUsingServiceAsync(
                                ServiceFactories.sharedService(context -> ""),
                                4,
                                false,
                                (unused, item) -> CompletableFuture.completedFuture(item));
                    default -> items;
                })
                .apply(counts(config));
        counted.writeTo(Jobs.into(results));
        if (how.equals("sink")) {
            counted.rebalance().map(String::strip).writeTo(Sinks.map("unordered", KEY, row -> row));
        }
        return own;
    }

    private static FunctionEx<BatchStage<String>, BatchStage<String>> counts(PythonServiceConfig config) {
        return mapStatefulUsingPythonBatch(KEY, config, String.class);
    }

    private static List<String> expected() {
        return IntStream.range(0, ITEMS)
                .mapToObj(n -> n + " " + (n / KEYS + 1) + " " + (n < KEYS ? "None" : n - KEYS))
                .toList();
    }
}
