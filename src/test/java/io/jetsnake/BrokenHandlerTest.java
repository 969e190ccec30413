package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After the item "poison", these handlers fail on everything, as one on a GPU does. The item "bad" does them no harm. */
class BrokenHandlerTest extends WithProject {
    private static final String MODEL = """
            import jetsnake, os
            print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
            broken = False
            def score(item):
                global broken
                broken = broken or item == 'poison'
                if broken:
                    raise RuntimeError('the device is lost')
                if item == 'bad':
                    raise ValueError(item)
                return item
            """;
    private static final String OF_BATCHES = "transform_list = lambda items: list(map(score, items))";
    private static final String OF_ITEMS = "transform_list = jetsnake.per_item(score)";

    /** With one at the very start, two in a row, and one at the very end. */
    private static final List<String> ITEMS = IntStream.range(0, 600)
            .mapToObj(n -> List.of(0, 300, 301, 599).contains(n) ? "poison" : n % 97 == 5 ? "bad" : "item " + n)
            .toList();

    @ParameterizedTest
    @ValueSource(strings = {OF_BATCHES, OF_ITEMS})
    void aRecordThatBreaksTheHandlerCostsOnlyItself(String handler) {
        assertOnlyBadOnesHaveFailed(Jobs.tryMap(project.handler(MODEL + handler), ITEMS));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 200})
    void alsoInAGeneratorWhetherOrNotTheFirstItemComesAlone(int lingerMillis) {
        PythonServiceConfig config = project.handler(
                        MODEL + "transform_list = lambda items: [map(score, [item]) for item in items]")
                .setLingerTime(Duration.ofMillis(lingerMillis));
        assertOnlyBadOnesHaveFailed(Jobs.run(
                Jobs.member(),
                ITEMS,
                stage -> stage.apply(PythonTransforms.<String, String>tryFlatMapUsingPythonBatch(config, String.class))
                        .setLocalParallelism(1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"lambda items, states: list(map(count, items, states))", "jetsnake.per_item(count)"})
    void alsoWithStateWhichEachGoodItemChangesOnce(String handler) {
        PythonServiceConfig config = project.handler(MODEL + """
                def count(item, state):
                    state.value = (state.value or 0) + 1
                    return f'{score(item)} {state.value}'
                transform_list = \
                """ + handler);
        List<PythonResult<String, String>> results = Jobs.run(
                Jobs.member(),
                ITEMS,
                stage -> stage.apply(PythonTransforms.<String, String>tryMapStatefulUsingPythonBatch(
                                String::length, config, String.class))
                        .setLocalParallelism(1));
        assertOnlyBadOnesHaveFailed(results);
        for (int length = 6; length <= 8; length++) {
            int key = length;
            List<Integer> counts = results.stream()
                    .filter(result -> !result.isFailure() && result.input().length() == key)
                    .map(result -> Integer.valueOf(result.value().split(" ")[2]))
                    .toList();
            assertThat(counts)
                    .isEqualTo(IntStream.rangeClosed(1, counts.size()).boxed().toList());
        }
    }

    @Test
    void alsoInAService() {
        try (PythonService<String> service = PythonService.start(project.handler(MODEL + OF_BATCHES), String.class)) {
            List<CompletableFuture<String>> calls =
                    ITEMS.stream().map(service::callAsync).toList();
            assertThat(calls.stream().map(call -> catchThrowable(call::join) == null))
                    .isEqualTo(
                            ITEMS.stream().map(item -> item.startsWith("item")).toList());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {OF_BATCHES, OF_ITEMS})
    void manyBadRecordsCostNoWorker(String handler) {
        List<String> items = IntStream.range(0, 900)
                .mapToObj(n -> n % 300 == 2 ? "item" : "bad")
                .toList();
        assertThat(Jobs.tryMap(project.handler(MODEL + handler), items))
                .filteredOn(PythonResult::isFailure)
                .hasSize(897);
        assertThat(project.evidence("pids")).hasSize(1);
    }

    @Test
    void nothingButBadRecordsCostsAFewWorkers() {
        List<String> items = IntStream.range(0, 900).mapToObj(n -> "bad").toList();
        assertThat(Jobs.tryMap(project.handler(MODEL + OF_BATCHES), items))
                .allMatch(PythonResult::isFailure)
                .hasSize(900);
        assertThat(project.evidence("pids")).hasSizeBetween(2, 8);
    }

    private static void assertOnlyBadOnesHaveFailed(List<PythonResult<String, String>> results) {
        assertThat(results).map(PythonResult::input).isEqualTo(ITEMS);
        assertThat(results)
                .filteredOn(PythonResult::isFailure)
                .map(result -> result.input() + " " + result.error().type())
                .isEqualTo(ITEMS.stream()
                        .filter(item -> !item.startsWith("item"))
                        .map(item -> item + (item.equals("bad") ? " ValueError" : " RuntimeError"))
                        .toList());
    }
}
