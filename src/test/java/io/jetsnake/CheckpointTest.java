package io.jetsnake;

import static com.hazelcast.jet.Util.entry;
import static io.jetsnake.PythonTransforms.mapStatefulUsingPython;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.aggregate.AggregateOperation1;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.WindowDefinition;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Stored;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithOwnMember;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whole Java pipelines go on from their checkpoints. Each item is "key amount time". */
class CheckpointTest extends WithOwnMember {
    private static final String TOTAL = """
            import jetsnake

            @jetsnake.per_item
            def transform_list(item, state):
                state.value = (state.value or 0) + int(item.split()[1])
                return f"total {state.key} {state.value}"
            """;

    private final List<String> input = Jobs.newList();
    private final List<String> results = Jobs.newList();

    /** Hazelcast serializes it as Compact, whose schemas only the cluster that wrote it knows. */
    public static final class Count {
        private long items;
    }

    @Test
    void everyKindOfStateOutlastsTheClusterAndAChangeOfThePipeline() {
        Job first = start(in -> everyKind(in, 1, 1000), checkpoints());
        assertThat(PythonJobs.resumedFrom(member(), first)).isEmpty();
        sendTheFirstItems();
        Checkpoint last = PythonJobs.stop(member(), first).orElseThrow();
        member().shutdown();
        startMember(true);

        Job second = start(in -> everyKind(in.filter(item -> !item.isEmpty()), 3, 1000), checkpoints());

        assertThat(PythonJobs.resumedFrom(member(), second)).contains(last);
        goesOnAfterTheFirstItems();
    }

    @Test
    void aCheckpointOfFormat1Opens() {
        input.addAll(List.of("a 1 100", "b 2 200", "a 3 300"));
        String stored =
                Stored.FIXTURES.resolve("checkpoint-1/java").toAbsolutePath().toString();

        start(in -> everyKind(in, 2, 1000), checkpoints().startFrom(stored));

        goesOnAfterTheFirstItems();
    }

    @Test
    @Tag("slow")
    void aRunningJobGivesWayOnlyToAPipelineThatFitsOrDropsItsState() {
        Job first = start(in -> everyKind(in, 1, 1000), checkpoints());
        sendTheFirstItems();

        assertThatThrownBy(
                        () -> start(in -> everyKind(in, 1, 500), checkpoints().setReplace(true)))
                .isInstanceOf(JetException.class)
                .hasMessageContainingAll("The state of 'windows' is for", "drop(\"windows\")");
        assertThat(first.getStatus()).isEqualTo(JobStatus.RUNNING);

        start(in -> everyKind(in, 1, 500), checkpoints().setReplace(true).drop("windows"));
        assertThat(first.getStatus().isTerminal()).isTrue();
        send(List.of("a 10 400", "c 0 5000"), "total a 14", "count a 3", "total c 0", "count c 1", "window a 10");

        assertThatThrownBy(
                        () -> start(this::totals, checkpoints().setReplace(true).startFrom("nope")))
                .hasMessageContainingAll("there is no checkpoint", "was already stopped");
    }

    @Test
    @Tag("slow")
    void aFreshStartForgetsAndMemoryKeepsNothing() {
        Job first = start(this::totals, checkpoints());
        send(List.of("a 1 0"), "total a 1");
        PythonJobs.stop(member(), first);

        Job fresh = start(this::totals, checkpoints().setFresh(true));
        send(List.of("a 2 0"), "total a 1", "total a 3");
        Jobs.cancel(fresh);

        Job inMemory = start(this::totals, new CheckpointConfig().setDirectory("memory"));
        send(List.of(), "total a 1", "total a 3");
        assertThatThrownBy(() -> PythonJobs.stop(member(), inMemory)).hasMessageContaining("cannot be stopped");
    }

    @Test
    @Tag("slow")
    void aHistoryThatIsMergedIntoTheStreamCountsOnce() {
        Consumer<StreamStage<String>> merged = in -> {
            StreamStage<String> all = in.merge(
                    in.getPipeline().readFrom(TestSources.items("a 5 0")).addTimestamps(CheckpointTest::timeOf, 0));
            totals(all);
            counts(all, 1);
        };
        Job first = start(merged, checkpoints());
        send(List.of(), "total a 5", "count a 1");
        PythonJobs.stop(member(), first);

        start(merged, checkpoints());

        send(List.of("a 1 100"), "total a 6", "count a 2");

        Consumer<StreamStage<String>> twice = in -> merged.accept(in.merge(
                in.getPipeline().readFrom(TestSources.items("a 7 0")).addTimestamps(CheckpointTest::timeOf, 0)));
        assertThatThrownBy(() -> start(twice, checkpoints().setReplace(true)))
                .hasMessageContaining("The state has taken in 'history(items)'");
    }

    @Test
    @Tag("slow")
    void lookAlikesOnParallelBranchesKeepTheirOwnState() {
        Function<String, Consumer<StreamStage<String>>> branches = keys -> in -> {
            for (String key : keys.split("")) {
                in.filter(item -> item.compareTo(key) > 0)
                        .groupingKey(item -> 0)
                        .rollingAggregate(AggregateOperations.counting())
                        .map(count -> key + "=" + count.getValue())
                        .writeTo(Jobs.into(results));
            }
        };
        Job job = start(branches.apply("abc"), checkpoints());
        send(List.of("z 0 0", "b 0 0", "a 0 0"), "a=1", "a=2", "a=3", "b=1", "b=2", "c=1");
        PythonJobs.stop(member(), job);

        job = start(branches.apply("cab"), checkpoints());
        send(List.of("z 0 0"), "a=4", "b=3", "c=2");
        PythonJobs.stop(member(), job);

        for (String unclear : List.of("efa", "abe", "eab")) {
            assertThatThrownBy(() -> start(branches.apply(unclear), checkpoints()))
                    .hasMessageContaining("no certain owner");
        }
        start(branches.apply("eab"), checkpoints().drop("map-stateful-keyed-3"));
        send(List.of("z 0 0"), "a=5", "b=4", "e=1");
    }

    @Test
    @Tag("slow")
    void lookAlikesThatDifferOnlyInAnObjectKeepTheirOwnState() {
        Function<String, Consumer<StreamStage<String>>> branches = keys -> in -> {
            for (String key : keys.split("")) {
                Pattern wanted = Pattern.compile(key);
                in.filter(item -> wanted.matcher(item).find())
                        .groupingKey(item -> 0)
                        .rollingAggregate(AggregateOperations.counting())
                        .map(count -> wanted + "=" + count.getValue())
                        .writeTo(Jobs.into(results));
            }
        };
        Job job = start(branches.apply("ab"), checkpoints());
        send(List.of("ab 0 0", "a 0 0"), "a=1", "a=2", "b=1");
        PythonJobs.stop(member(), job);

        start(branches.apply("ba"), checkpoints());
        send(List.of("ab 0 0"), "a=3", "b=2");
    }

    @Test
    @Tag("slow")
    void anotherRollingAggregateAndARenamedStageWithoutKeysAreRefused() {
        Job job = start(in -> rolling(in, AggregateOperations.counting()), checkpoints());
        send(List.of("a 5 0"), "1");
        PythonJobs.stop(member(), job);

        assertThatThrownBy(() ->
                        start(in -> rolling(in, AggregateOperations.summingLong(String::length)), checkpoints()))
                .hasMessageContainingAll("is for counting", "has summingLong");
        assertThatThrownBy(() ->
                        start(in -> rolling(in, AggregateOperations.counting()).setName("n"), checkpoints()))
                .hasMessageContaining("has counting under the name 'n'");
    }

    private StreamStage<Long> rolling(StreamStage<String> in, AggregateOperation1<? super String, ?, Long> operation) {
        StreamStage<Long> rolling = in.rollingAggregate(operation);
        rolling.map(result -> "" + result).writeTo(Jobs.into(results));
        return rolling;
    }

    @Test
    @Tag("slow")
    void stateIsSeededReadAndRepaired() {
        Job first = start(
                in -> PythonState.initialize(
                        totals(in),
                        in.getPipeline().readFrom(TestSources.items(List.of(entry("a", 100), entry("b", 200))))),
                checkpoints());
        send(List.of("a 1 0", "c 3 0"), "total a 101", "total c 3");

        assertThat(PythonState.get(member(), first, "totals", "a", Long.class)).contains(101L);
        assertThat(PythonState.get(member(), first, "totals", "z", Long.class)).isEmpty();
        assertThatThrownBy(() -> PythonState.get(member(), first, "sums", "a", Long.class))
                .hasMessageContainingAll("sums", "totals");
        PythonJobs.stop(member(), first);

        List<Map.Entry<String, Long>> saved = Jobs.newList();
        Pipeline reading = Pipeline.create();
        PythonState.read(
                        reading,
                        checkpoints().startFrom("stream"),
                        "totals",
                        project.handler(TOTAL),
                        String.class,
                        Long.class)
                .writeTo(Jobs.into(saved));
        PythonJobs.newJob(member(), reading).join();
        assertThat(saved).containsExactlyInAnyOrder(entry("a", 101L), entry("b", 200L), entry("c", 3L));

        List<Map.Entry<String, Integer>> repairs = List.of(entry("a", 7), entry("b", null));
        Consumer<StreamStage<String>> repaired = in -> PythonState.initialize(
                totals(in), in.getPipeline().readFrom(TestSources.items(new ArrayList<>(repairs))), "repair 1");
        Job second = start(repaired, checkpoints());
        send(List.of("a 1 0", "b 1 0", "c 1 0"), "total a 8", "total b 1", "total c 4");
        PythonJobs.stop(member(), second);

        start(
                in -> PythonState.initialize(
                        totals(in), in.getPipeline().readFrom(TestSources.items(List.of(entry("b", 50)))), "repair 2"),
                checkpoints());
        send(List.of("a 1 0", "b 1 0"), "total a 9", "total b 51");

        start(repaired, checkpoints().setReplace(true));
        send(List.of("a 1 0", "b 1 0"), "total a 10", "total b 52");
    }

    @Test
    @Tag("slow")
    void seedsWhoseKeysAreNumbersAreRefusedForItemsWhoseKeysAreText() {
        Job job = start(
                in -> PythonState.initialize(
                        totals(in), in.getPipeline().readFrom(TestSources.items(List.of(entry(7, 100))))),
                checkpoints());

        input.add("7 1 0");

        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        assertThat(job.getSuspensionCause().errorCause()).contains("the keys of its initial state are numbers");
        assertThat(results).isEmpty();
    }

    private void sendTheFirstItems() {
        send(
                List.of("a 1 100", "b 2 200", "a 3 300"),
                "total a 1",
                "total b 2",
                "total a 4",
                "count a 1",
                "count b 1",
                "count a 2");
    }

    private void goesOnAfterTheFirstItems() {
        send(
                List.of("a 10 400", "b 0 5000"),
                "total a 14",
                "count a 3",
                "total b 2",
                "count b 2",
                "window a 14",
                "window b 2");
    }

    /** The results are all those since the last call. */
    private void send(List<String> items, String... expected) {
        input.addAll(items);
        Waiting.await().until(() -> results.size() >= expected.length);
        assertThat(results).containsExactlyInAnyOrder(expected);
        results.clear();
    }

    private void everyKind(StreamStage<String> in, int parallelism, long windowMillis) {
        totals(in).setLocalParallelism(parallelism);
        counts(in, parallelism);
        in.groupingKey(CheckpointTest::keyOf)
                .window(WindowDefinition.tumbling(windowMillis))
                .aggregate(AggregateOperations.summingLong(item -> Long.parseLong(item.split(" ")[1])))
                .setName("windows")
                .setLocalParallelism(parallelism)
                .map(window -> "window " + window.key() + " " + window.result())
                .writeTo(Jobs.into(results));
    }

    private StreamStage<String> totals(StreamStage<String> in) {
        StreamStage<String> totals = in.apply(
                        mapStatefulUsingPython(CheckpointTest::keyOf, project.handler(TOTAL), String.class))
                .setName("totals")
                .setLocalParallelism(1);
        totals.writeTo(Jobs.into(results));
        return totals;
    }

    private void counts(StreamStage<String> in, int parallelism) {
        in.groupingKey(CheckpointTest::keyOf)
                .mapStateful(Count::new, (count, key, item) -> "count " + key + " " + ++count.items)
                .setLocalParallelism(parallelism)
                .writeTo(Jobs.into(results));
    }

    private CheckpointConfig checkpoints() {
        return new CheckpointConfig()
                .setDirectory(temporary.resolve("checkpoints").toString());
    }

    private Job start(Consumer<StreamStage<String>> stages, CheckpointConfig checkpoints) {
        Pipeline pipeline = Pipeline.create();
        stages.accept(pipeline.readFrom(Jobs.from(input)).withTimestamps(CheckpointTest::timeOf, 0));
        return PythonJobs.newJob(member(), pipeline, new JobConfig().setName("stream"), checkpoints);
    }

    private static String keyOf(String item) {
        return item.split(" ")[0];
    }

    private static long timeOf(String item) {
        return Long.parseLong(item.split(" ")[2]);
    }
}
