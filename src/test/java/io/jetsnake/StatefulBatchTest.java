package io.jetsnake;

import static io.jetsnake.PythonTransforms.flatMapStatefulUsingPythonBatch;
import static io.jetsnake.PythonTransforms.mapStatefulUsingPythonBatch;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.SourceBuilder;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class StatefulBatchTest extends WithProject {
    private static final String COUNT = """
            def transform_list(items, states):
                results = []
                for state in states:
                    state.value = (state.value or 0) + 1
                    results.append(f"{state.key} {state.value}")
                return results
            """;

    record Payment(String card, long amount) {}

    record Total(String card, long amount, long total) {}

    record Place(String country, int zip) {}

    @Test
    void eachKeysItemsReachOneWorkerInOrderWhateverCameBefore() {
        PythonServiceConfig config = project.handler(COUNT).setStateCacheSize(10_000);

        List<String> results = Jobs.run(
                Jobs.member(),
                Jobs.numbers(60_000),
                stage -> stage.rebalance(item -> item)
                        .apply(mapStatefulUsingPythonBatch(item -> Integer.parseInt(item) % 300, config, String.class))
                        .setLocalParallelism(3));

        Map<String, List<String>> counts = results.stream()
                .collect(groupingBy(result -> result.split(" ")[0], mapping(result -> result.split(" ")[1], toList())));
        assertThat(counts)
                .hasSize(300)
                .allSatisfy((key, seen) ->
                        assertThat(seen).isEqualTo(Jobs.numbers(201).subList(1, 201)));
    }

    @Test
    void keysAreEqualIfTheirPythonValuesAre() {
        PythonServiceConfig config = project.handler(COUNT);
        List<Object> items = List.of(
                1,
                1L,
                1.0,
                "1",
                new Place("se", 1),
                new Place("se", 1),
                new Place("se", 2),
                List.of(1),
                Map.entry("é\uD800", 2),
                -77);

        List<String> results = Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.apply(mapStatefulUsingPythonBatch(item -> item, config, String.class))
                        .setLocalParallelism(2));

        assertThat(results)
                .containsExactlyInAnyOrder(
                        "1 1",
                        "1 2",
                        "1 3",
                        "1 1",
                        "{'country': 'se', 'zip': 1} 1",
                        "{'country': 'se', 'zip': 1} 2",
                        "{'country': 'se', 'zip': 2} 1",
                        "[1] 1",
                        "('é\\ud800', 2) 1",
                        "-77 1");
    }

    @Test
    @Tag("libraries")
    void aTableHandlerGetsColumnsWithDistinctKeys() {
        PythonServiceConfig config = project.handler("""
                import jetsnake

                @jetsnake.pandas_batch
                def transform_list(frame, states):
                    frame["total"] = frame["amount"] + [state.value or 0 for state in states]
                    for state, total in zip(states, frame["total"]):
                        state.value = int(total)
                    return frame
                """).setPrebuiltEnvironment(Shell.TOOLS.toString());
        Map<String, Long> totals = new HashMap<>();
        List<Payment> payments = new Random(1)
                .ints(3000, 0, 1000)
                .mapToObj(n -> new Payment("c" + n % 97, n))
                .toList();

        List<Total> results = Jobs.run(
                Jobs.member(),
                payments,
                stage -> stage.apply(mapStatefulUsingPythonBatch(Payment::card, config, Total.class))
                        .setLocalParallelism(1));

        assertThat(results)
                .isEqualTo(payments.stream()
                        .map(each -> new Total(each.card, each.amount, totals.merge(each.card, each.amount, Long::sum)))
                        .toList());
    }

    @Test
    void timersFireAtTheEndAndRecycledWorkersLoseNothing() {
        PythonServiceConfig config =
                project.handler("""
                import jetsnake, os
                ballast = []

                @jetsnake.per_item
                def transform_list(item, state):
                    ballast.append(b"x" * 50_000)
                    state.value = state.value or {"items": [], "pids": set(), "filler": bytes(300_000)}
                    state.value["items"].append(item)
                    state.value["pids"].add(os.getpid())
                    state.set_timer(0)
                    return []

                async def on_timer(timer, state):
                    yield f"{len(state.value['pids']) > 1} {','.join(state.value['items'])}"
                """).setWorkerMemoryLimit(80 << 20).setMaxBatchSize(200);

        List<String> results = Jobs.run(
                Jobs.member(),
                Jobs.numbers(3000),
                stage -> stage.apply(flatMapStatefulUsingPythonBatch(
                                item -> item.charAt(item.length() - 1), config, String.class))
                        .setLocalParallelism(1));

        assertThat(results)
                .isEqualTo(IntStream.range(0, 10)
                        .mapToObj(last -> "True "
                                + IntStream.range(0, 300)
                                        .mapToObj(n -> "" + (10 * n + last))
                                        .collect(joining(",")))
                        .toList());
    }

    @Test
    void failedItemsAndTimersAreDeadLettersThatChangeNothing() {
        PythonServiceConfig config = project.handler("""
                import jetsnake, os, time

                def act(action, state):
                    state.value = (state.value or 0) + 1
                    if action == "hang":
                        time.sleep(3600)
                    if action == "large":
                        state.value = bytes(5000)
                    return [os._exit(1) if action == "crash" else 1 / 0 if action == "raise" else "x" if action == "mistyped" else state.value]

                @jetsnake.per_item
                def transform_list(item, state):
                    if item == "timers":
                        for time, name in enumerate(["crash", "fine", "raise", "mistyped", "last"]):
                            state.set_timer(time, name)
                    return act(item, state)

                def on_timer(timer, state):
                    return act(timer.name, state)
                """).setMaxStateSize(1000).setCallTimeout(Duration.ofSeconds(3));
        List<String> items = List.of("timers", "raise", "crash", "mistyped", "no key", "", "large", "hang", "fine");

        List<PythonResult<String, Long>> results = Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.apply(PythonTransforms.<String, Long>tryFlatMapStatefulUsingPythonBatch(
                                item -> item.charAt(0) == 'n' ? null : "k", config, Long.class))
                        .setLocalParallelism(1));

        assertThat(results)
                .extracting(result -> (result.isFromTimer() ? "timer" : result.input()) + " "
                        + (result.isFailure() ? result.error().kind() : result.value()))
                .containsExactly(
                        "timers 1",
                        "raise EXCEPTION",
                        "crash CRASH",
                        "mistyped INVALID_VALUE",
                        "no key INVALID_VALUE",
                        " INVALID_VALUE",
                        "large INVALID_VALUE",
                        "hang TIMEOUT",
                        "fine 2",
                        "timer CRASH",
                        "timer 3",
                        "timer EXCEPTION",
                        "timer INVALID_VALUE",
                        "timer 4");
        assertThat(results.get(4).error().message()).isEqualTo("the input no key has no valid key: it is null");
        assertThat(results.get(5).error().message())
                .contains("the key function threw java.lang.StringIndexOutOfBounds");
        assertThat(results.get(6).error().message()).contains("key 'k'", "setMaxStateSize");
        assertThat(results.get(9).error().message()).startsWith("the timer 'crash' at 0 of the key 'k' failed: ");
        assertThatThrownBy(results.get(9)::input).hasMessageContaining("isFromTimer");
    }

    @Test
    void mistakesFailTheJobByName() {
        assertThat(failure(project.handler(COUNT), item -> null))
                .contains("mapStatefulUsingPythonBatch", "the input 0 has no valid key: it is null");
        assertThat(failure(project.handler(COUNT), item -> UUID.randomUUID()))
                .contains("must give the same key each time");
        assertThat(failure(project.handler(Project.ECHO), item -> item))
                .contains("handler.transform_list takes (items, states)");
    }

    @Test
    void aRestartedBatchStartsItsStateOverWithItsSource() {
        PythonServiceConfig config = project.handler(COUNT);
        String go = project.out().resolve("go").toString();
        List<String> counts = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(SourceBuilder.batch("numbers", context -> new int[1])
                        .<Integer>fillBufferFn((next, buffer) -> {
                            if (next[0] < 100) {
                                buffer.add(next[0]++);
                            } else if (Files.exists(Path.of(go))) {
                                buffer.close();
                            }
                        })
                        .build())
                .apply(mapStatefulUsingPythonBatch(item -> item % 2, config, String.class))
                .setName("numbers-counted")
                .apply(mapStatefulUsingPythonBatch(item -> item.split(" ")[0], config, String.class))
                .setName("numbers-counted-again")
                .writeTo(Jobs.into(counts));
        Job job = Jobs.member()
                .getJet()
                .newJob(pipeline, new JobConfig().setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
        Waiting.await().until(() -> counts.size() == 100 || job.getFuture().getNow(null) != null);

        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        counts.clear();
        project.signal("go");
        job.resume();
        job.join();

        assertThat(counts).hasSize(100).doesNotHaveDuplicates().contains("0 1", "1 1", "0 50", "1 50");
    }

    private static String failure(PythonServiceConfig config, FunctionEx<String, ?> keyFn) {
        return Jobs.failure(Jobs.start(
                Jobs.member(),
                Jobs.numbers(100),
                stage -> stage.apply(mapStatefulUsingPythonBatch(keyFn, config, String.class))
                        .setLocalParallelism(2),
                Jobs.newList(),
                new JobConfig()));
    }
}
