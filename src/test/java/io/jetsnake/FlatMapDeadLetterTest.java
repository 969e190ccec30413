package io.jetsnake;

import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An item has all of its outputs or one failure, whatever goes wrong and wherever among its outputs. */
class FlatMapDeadLetterTest extends WithProject {
    private static final String OUTPUTS = """
            import jetsnake, os
            def outputs(item):
                number, count, fault, at = item.split()
                for n in range(int(count)):
                    if n == int(at):
                        if fault == 'raises': raise KeyError(number)
                        if fault == 'crashes': os._exit(1)
                        if fault == 'mistyped': yield n
                        if fault == 'none': yield None
                        if fault == 'large': yield 'x' * 5_000_000
                    yield f'{number} {n}'
            def returned(item):
                try:
                    return list(outputs(item))
                except KeyError as error:
                    return error
            """;
    private static final List<String> HANDLERS = List.of(
            "def transform_list(items): return [list(outputs(item)) for item in items]",
            "def transform_list(items): return [outputs(item) for item in items]",
            "def transform_list(items): return [returned(item) for item in items]",
            "transform_list = jetsnake.per_item(outputs)",
            "@jetsnake.per_item\nasync def transform_list(item):\n    for output in outputs(item): yield output");
    private static final Map<String, PythonError.Kind> FAULTS = new TreeMap<>(Map.of(
            "raises", PythonError.Kind.EXCEPTION,
            "crashes", PythonError.Kind.CRASH,
            "mistyped", PythonError.Kind.INVALID_VALUE,
            "none", PythonError.Kind.INVALID_VALUE,
            "large", PythonError.Kind.INVALID_VALUE));

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void randomFaultsCostOnlyTheirItems(int seed) {
        Random random = new Random(seed);
        List<String> faults = new ArrayList<>(Collections.nCopies(200, "fine"));
        FAULTS.keySet().forEach(fault -> faults.addAll(List.of(fault, fault)));
        Collections.shuffle(faults, random);
        List<String> items = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (String fault : faults) {
            boolean fine = fault.equals("fine");
            int number = items.size();
            int count = random.nextInt(fine ? 100 : 2) == 0 ? 40_000 : random.nextInt(4) + (fine ? 0 : 1);
            String item = number + " " + count + " " + fault + " " + (count - 1 - random.nextInt(count / 2 + 1));
            items.add(item);
            IntStream.range(0, fine ? count : 1)
                    .forEach(n -> expected.add(item + ": " + (fine ? number + " " + n : FAULTS.get(fault))));
        }

        List<String> results =
                tryFlatMap(project.handler(OUTPUTS + HANDLERS.get(seed)).setMaxItemSize(4_000_000), items).stream()
                        .map(result -> result.input() + ": "
                                + (result.isFailure() ? result.error().kind() : result.value()))
                        .toList();

        assertThat(Arrays.mismatch(results.toArray(), expected.toArray()))
                .as("where they first differ")
                .isEqualTo(-1);
    }

    @Test
    void aWorkerThatDiesAmidAnItemsOutputsLeavesNoneOfThemBehind() {
        var config = project.handler("""
                import os
                from jetsnake._codec import frames
                send, sent = frames.Channel.send, 0
                def dying(channel, kind, chunks):
                    global sent
                    sent += kind == frames.OUTPUTS
                    if sent == 6 and not os.path.exists('died'):
                        open('died', 'w').close()
                        os._exit(1)
                    send(channel, kind, chunks)
                frames.Channel.send = dying
                def transform_list(items): return [map(str, range(int(item))) for item in items]
                """);

        assertThat(tryFlatMap(config, List.of("100000")))
                .singleElement()
                .matches(result -> result.error().kind() == PythonError.Kind.CRASH);
        assertThat(tryFlatMap(config.setMaxRetries(1), List.of("100000")).stream()
                        .map(PythonResult::value)
                        .toList()
                        .equals(numbers(100_000)))
                .isTrue();
    }

    @Test
    void aResultThatIsNoIterableIsItsItemsFaultAndAnOutageIsNot() {
        assertThat(tryFlatMap(project.each("[item] if item != 'b' else item"), List.of("a", "b", "c")))
                .map(result -> result.isFailure() ? result.error().message() : result.value())
                .satisfiesExactly(
                        first -> assertThat(first).isEqualTo("a"),
                        second -> assertThat(second).contains("each result is an iterable"),
                        third -> assertThat(third).isEqualTo("c"));
        var fatal = project.handler("""
                import jetsnake
                def outputs(item):
                    yield item
                    raise jetsnake.Fatal('the model is gone')
                def transform_list(items): return [outputs(item) for item in items]
                """);
        assertThatThrownBy(() -> tryFlatMap(fatal, List.of("a")))
                .hasMessageContainingAll("tryFlatMapUsingPythonBatch", "the model is gone");
    }

    @Test
    void anItemWithoutOutputsEndsARowOfFailures() {
        var config = project.each("KeyError() if int(item) % 3 else []");

        assertThat(tryFlatMap(config.setMaxConsecutiveFailures(2), numbers(30))).hasSize(20);
        assertThatThrownBy(() -> tryFlatMap(config.setMaxConsecutiveFailures(1), numbers(30)))
                .hasMessageContaining("2 items in a row have failed");
    }

    private static List<PythonResult<String, String>> tryFlatMap(PythonServiceConfig config, List<String> items) {
        return Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.apply(PythonTransforms.<String, String>tryFlatMapUsingPythonBatch(config, String.class))
                        .setLocalParallelism(1));
    }
}
