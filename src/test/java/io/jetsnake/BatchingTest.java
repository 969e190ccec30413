package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Each handler answers an item with the size of its batch. */
class BatchingTest extends WithProject {
    private static final String SIZES = """
            import time
            def transform_list(items):
                time.sleep(%s)
                return [str(len(items))] * len(items)
            """;

    @Test
    void aCostlyCallGetsThousandsOfItemsButNeverMoreThanTheMaximum() {
        PythonServiceConfig config = project.handler(SIZES.formatted("0.02"));
        assertThat(largestBatch(config, 100_000)).isGreaterThan(2000);
        assertThat(largestBatch(config.setMaxBatchSize(1500), 20_000)).isLessThanOrEqualTo(1500);
    }

    @Test
    void aCostlyItemGetsFewNeighbours() {
        PythonServiceConfig config = project.handler(SIZES.formatted("0.02 * len(items)"));
        assertThat(largestBatch(config.setLatencyTarget(Duration.ofMillis(150)), 80))
                .isLessThan(30);
    }

    @Test
    void aLingeringBatchWaitsUntilItIsFullOrItsTimeIsUpOrTheInputEnds() {
        PythonServiceConfig config = project.handler(SIZES.formatted("0")).setLingerTime(Duration.ofHours(1));
        assertThat(Jobs.run(config, "a", "b")).containsExactly("2", "2");

        List<String> sizes = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.itemStream(50))
                .withoutTimestamps()
                .map(Object::toString)
                .apply(PythonTransforms.mapUsingPython(config, 5))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(sizes));
        Job job = Jobs.member().getJet().newJob(pipeline);
        Waiting.await().until(() -> sizes.size() >= 60);
        Jobs.cancel(job);
        assertThat(sizes.subList(40, 60))
                .as("a trickle, which would go item by item")
                .contains("5");

        List<String> alone = Jobs.newList();
        job = Jobs.startEndless(config.setLingerTime(Duration.ofMillis(100)), alone);
        Waiting.await().until(() -> alone.equals(List.of("1")));
        Jobs.cancel(job);
    }

    @Test
    void textOfAnyLengthAndScriptSurvivesEveryWayOfCrossing() {
        Random random = new Random(1);
        List<String> pieces = List.of("a", "?", "é", "世", "😀", "\ud800 ", " \udfff", "\ufeff", "\ufffe", "\0");
        List<String> items = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            int length = new int[] {3, 255, 256, 4095, 4096, 9000, 150_000}[random.nextInt(i % 50 == 0 ? 7 : 6)];
            StringBuilder text = new StringBuilder("x".repeat(length));
            for (int extra = random.nextInt(3); extra > 0; extra--) {
                text.insert(random.nextBoolean() ? 0 : text.length(), pieces.get(random.nextInt(pieces.size())));
            }
            items.add(text.toString());
        }
        List<String> expected = items.stream()
                .map(item -> item + item.codePointCount(0, item.length()))
                .toList();
        assertThat(Jobs.run(project.each("item + str(len(item))"), items).equals(expected))
                .isTrue();
    }

    private static int largestBatch(PythonServiceConfig config, int count) {
        return Jobs.run(config, Jobs.numbers(count)).stream()
                .mapToInt(Integer::parseInt)
                .max()
                .orElseThrow();
    }
}
