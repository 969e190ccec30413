package io.jetsnake;

import static com.hazelcast.jet.aggregate.AggregateOperations.toList;
import static com.hazelcast.jet.pipeline.WindowDefinition.tumbling;
import static io.jetsnake.PythonTransforms.mapUsingPython;
import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.support.Jobs.member;
import static io.jetsnake.support.Jobs.numbers;
import static io.jetsnake.support.Jobs.run;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** The stage as a part of a pipeline. */
@SuppressWarnings("deprecation")
class StageTest extends WithProject {
    @Test
    void stagesBearTheMethodsNameAndCanBeRenamed() {
        var config = project.each("1 / 0");
        BatchStage<String> batch = Pipeline.create().readFrom(TestSources.items("a"));
        StreamStage<String> stream = batch.addTimestamps(item -> 0, 0);
        assertThat(List.of(
                        stream.apply(mapUsingPython(config)).name(),
                        stream.apply(mapUsingPython(config, 5)).name(),
                        stream.apply(mapUsingPython(item -> item, config)).name()))
                .containsOnly("mapUsingPython");
        assertThat(List.of(
                        batch.apply(mapUsingPythonBatch(config)).name(),
                        batch.apply(mapUsingPythonBatch(config, 5)).name(),
                        batch.apply(mapUsingPythonBatch(item -> item, config)).name()))
                .containsOnly("mapUsingPythonBatch");
        Assertions.assertThatThrownBy(() -> run(
                        member(),
                        List.of("a"),
                        stage -> stage.apply(mapUsingPythonBatch(config)).setName("scoring")))
                .hasMessageContaining("Python stage 'scoring'");
    }

    @Test
    void thereIsOneProcessPerUnitOfLocalParallelism() {
        var config = project.handler(
                "import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)\n" + Project.ECHO);
        assertThat(run(member(), numbers(10_000), Jobs.workers(config, 3)))
                .hasSize(10_000)
                .doesNotHaveDuplicates();
        assertThat(project.evidence("pids")).hasSize(3).doesNotHaveDuplicates().noneMatch(Waiting::isRunning);
    }

    @Test
    void aKeyAlwaysGoesToOneProcess() {
        var config = project.each("f'{item[-1]} {os.getpid()}'");
        FunctionEx<String, Character> key = item -> item.charAt(item.length() - 1);
        List<String> deprecated = run(
                member(),
                numbers(5000),
                stage -> stage.apply(mapUsingPythonBatch(key, config)).setLocalParallelism(3));
        List<String> rebalanced =
                run(member(), numbers(5000), stage -> Jobs.workers(config, 3).apply(stage.rebalance(key)));
        for (List<String> results : List.of(deprecated, rebalanced)) {
            assertThat(results.stream().distinct()).hasSize(10);
            assertThat(results.stream().collect(groupingBy(result -> result.substring(2))))
                    .hasSizeGreaterThan(1);
        }
    }

    @Test
    void aMaximumBatchSizeIsNeverExceeded() {
        var config = project.handler("def transform_list(items):\n    return [str(len(items))] * len(items)");
        List<String> sizes = run(member(), numbers(5000), stage -> stage.apply(mapUsingPythonBatch(config, 7)));
        assertThat(sizes).hasSize(5000).contains("7").allMatch(size -> Integer.parseInt(size) <= 7);
        assertThat(run(config.setMaxBatchSize(1), numbers(50))).containsOnly("1");
    }

    @Test
    void largeItemsAreSplitIntoSmallBatches() {
        var config = project.handler("def transform_list(items):\n    return [str(len(items))] * len(items)");
        assertThat(run(config, Collections.nCopies(50, "x".repeat(4 << 20)))).containsOnly("1");
    }

    @Test
    void timestampsAndWatermarksPassThroughAStreamThatNeverEnds() {
        Pipeline pipeline = Pipeline.create();
        List<List<String>> windows = Jobs.newList();
        pipeline.readFrom(TestSources.itemStream(1000, (timestamp, sequence) -> sequence))
                .withTimestamps(sequence -> sequence, 0)
                .map(String::valueOf)
                .apply(mapUsingPython(project.handler(Project.ECHO)))
                .window(tumbling(100))
                .aggregate(toList())
                .map(window -> List.copyOf(window.result()))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(windows));
        Job job = member().getJet().newJob(pipeline);
        Waiting.await().until(() -> windows.size() >= 5);
        Jobs.cancel(job);
        for (int i = 0; i < 5; i++) {
            assertThat(windows.get(i))
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(100 * i, 100 * i + 100)
                            .mapToObj(n -> "echo-" + n)
                            .toList());
        }
    }
}
