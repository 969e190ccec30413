package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The size of a batch takes in all that the batch costs, and one item's outputs may be many. */
class LargeResultsTest extends WithProject {
    /** Leaves the worker 200 MB. */
    private static final String SMALL_WORKER = """
            import resource, time
            used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
            """;

    @Test
    void smallKeysWithLargeResultsStayWithinASmallWorker() {
        var config = project.handler(
                SMALL_WORKER
                        + "def transform_list(items):\n    time.sleep(0.01)\n    return [item.ljust(200_000) for item in items]");

        assertThat(Jobs.run(
                        Jobs.member(),
                        numbers(4000),
                        stage -> Jobs.oneWorker(config)
                                .apply(stage)
                                .map(text -> text.length() == 200_000 ? text.strip() : "cut")))
                .containsExactlyInAnyOrderElementsOf(numbers(4000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"[item * 100_000_000 for item in items]", "[Hungry() for item in items]"})
    void runningOutOfMemoryIsCalledThatInTheCallAndInTheEncoding(String results) {
        var config = project.handler(SMALL_WORKER + """
                class Hungry(dict):
                    def keys(self): return [bytearray(1 << 30)]
                    __iter__ = keys
                def transform_list(items):
                    return %s
                """.formatted(results));

        assertThatThrownBy(() -> Jobs.run(
                        Jobs.member(),
                        numbers(8),
                        stage -> stage.apply(
                                        mapUsingPythonBatch(config.setLingerTime(Duration.ofHours(1)), Object.class))
                                .setLocalParallelism(1)))
                .hasMessageContainingAll("ran out of memory on 8 items", "setMaxBatchSize", "MemoryError")
                .hasMessageNotContaining("cannot cross");
    }

    @Test
    void memoryThatWentToItsNeighboursIsNoItemsFault() {
        var config = project.handler(SMALL_WORKER + """
                import jetsnake
                class Heavy(str):
                    pass
                @jetsnake.per_item
                def transform_list(item):
                    result = Heavy(item)
                    result.scratch = bytearray(60_000_000)
                    return result
                """);

        assertThat(Jobs.tryMap(config.setLingerTime(Duration.ofHours(1)), numbers(8)))
                .map(PythonResult::value)
                .isEqualTo(numbers(8));
    }

    @Test
    @Tag("slow")
    void resultsThatAreSlowToEncodeDoNotGrowIntoTheCallTimeout() {
        var config = project.handler("""
                import time
                class Slow(int):
                    def __int__(self):
                        time.sleep(0.002)
                        return self + 0
                def transform_list(items):
                    return [Slow(len(items)) for item in items]
                """);

        List<Integer> sizes = Jobs.run(
                Jobs.member(),
                numbers(3000),
                stage -> stage.apply(mapUsingPythonBatch(config.setCallTimeout(Duration.ofSeconds(3)), Integer.class))
                        .setLocalParallelism(1));

        assertThat(sizes).hasSize(3000).allMatch(size -> size <= 500);
    }

    @Test
    @Tag("slow")
    void itemsThatTurnSlowAreSentAgainInSmallerBatches() {
        var config = project.handler("""
                import time
                def transform_list(items):
                    time.sleep(0.02 * sum(int(item) >= 20_000 for item in items))
                    return items
                """);

        assertThat(Jobs.run(
                        config.setCallTimeout(Duration.ofSeconds(2))
                                .setMaxRetries(3)
                                .setLingerTime(Duration.ofHours(1)),
                        numbers(20_300)))
                .isEqualTo(numbers(20_300));
    }

    @Test
    void aSizeThatGetsItsWorkerKilledIsGivenUp() {
        var config = project.handler("""
                import os, time
                print(file=open('$OUT/workers', 'a'), flush=True)
                def transform_list(items):
                    time.sleep(0.003)
                    if len(items) > 1000: os.kill(os.getpid(), 9)
                    return items
                """);

        assertThat(Jobs.run(config.setMaxRetries(1), numbers(40_000))).isEqualTo(numbers(40_000));
        assertThat(project.evidence("workers")).hasSizeBetween(2, 8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"list(range(n))", "range(n)", "(i for i in range(n))"})
    void longAndShortRunsOfOutputsKeepTheirOrder(String outputs) {
        List<Integer> counts = List.of(0, 3, 300_000, 0, 0, 15, 16, 17, 4112, 4113, 257, 150_000, 1);
        var config = project.handler("def outputs(n): return " + outputs
                + "\ndef transform_list(items): return [outputs(int(i)) for i in items]");

        List<Integer> expected = counts.stream()
                .flatMap(count -> IntStream.range(0, count).boxed())
                .toList();
        assertThat(Jobs.flatMap(
                                config,
                                Integer.class,
                                counts.stream().map(String::valueOf).toList())
                        .equals(expected))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"itertools.count()", "(str(n) * 500_000 for n in itertools.count())"})
    void anEndlessGeneratorIsRefusedAtTheItemOrTheMemoryLimit(String outputs) {
        String handler = SMALL_WORKER + "import itertools\ndef transform_list(items): return [" + outputs + "]";

        assertThatThrownBy(
                        () -> Jobs.flatMap(project.handler(handler).setMaxItemSize(5 << 20), Object.class, numbers(1)))
                .hasMessageContainingAll("more than 5242880 bytes", "setMaxItemSize");
        assertThatThrownBy(() ->
                        Jobs.flatMap(project.handler(handler).setWorkerMemoryLimit(40 << 20), Object.class, numbers(1)))
                .hasMessageContainingAll("more than 41943040 bytes", "setWorkerMemoryLimit");
    }

    @Test
    void aCrashInALongGeneratorIsRetriedAndRepeatsNoOutput() {
        var config = project.handler("""
                import os, jetsnake
                @jetsnake.per_item
                def transform_list(item):
                    yield from map(str, range(100_000))
                    if not os.path.exists('crashed'):
                        open('crashed', 'w')
                        os._exit(1)
                """);

        assertThat(Jobs.flatMap(config.setMaxRetries(1), String.class, numbers(1))
                        .equals(numbers(100_000)))
                .isTrue();
    }
}
