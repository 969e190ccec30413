package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stages with {@code setWorkers}. */
class PoolTest extends WithProject {
    private static final String LOGGING =
            "import jetsnake, os, time\nprint(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)\n";
    private static final String SLEEPING = LOGGING + """
            class transform_list:
                def __call__(self, items):
                    time.sleep(0.01 * len(items))
                    return items
                def close(self):
                    print(os.getpid(), file=open('$OUT/closed', 'a'), flush=True)
            """;

    @Test
    void oneProcessorKeepsItsOrderThroughWorkersThatOvertakeEachOther() {
        var config = project.handler(LOGGING + """
                def transform_list(items):
                    time.sleep(0.02 * (int(items[0]) % 3))
                    here = jetsnake.context()
                    print(here.local_worker_index, here.local_worker_count, file=open('$OUT/used', 'a'), flush=True)
                    return items
                """);
        assertThat(Jobs.run(config.setWorkers(3, 3).setMaxBatchSize(50), Jobs.numbers(3000)))
                .isEqualTo(Jobs.numbers(3000));
        assertThat(project.evidence("used")).containsOnly("0 3", "1 3", "2 3");
        assertThat(project.evidence("pids")).hasSize(3).noneMatch(Waiting::isRunning);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fourProcessorsShareOneWorkerAndEachKeepsItsOrder(boolean flat) {
        var config = project.handler(LOGGING + "def transform_list(items):\n    return ["
                        + (flat ? "[item] * (item % 3)" : "item") + " for item in items]")
                .setWorkers(1, 1);
        List<Integer> items = IntStream.range(0, 30_000).boxed().toList();
        List<Integer> results = Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.rebalance(item -> item % 10)
                        .apply(
                                flat
                                        ? PythonTransforms.<Integer, Integer>flatMapUsingPythonBatch(
                                                config, Integer.class)
                                        : PythonTransforms.<Integer, Integer>mapUsingPythonBatch(config, Integer.class))
                        .setLocalParallelism(4));

        assertThat(byLastDigit(results.stream()))
                .isEqualTo(byLastDigit(items.stream()
                        .flatMap(item -> Collections.nCopies(flat ? item % 3 : 1, item).stream())));
        assertThat(project.evidence("pids")).hasSize(1);
    }

    @Test
    void theMetricsCountEachItemOnceOverAllProcessors() {
        var config = project.handler(LOGGING + """
                def transform_list(items):
                    jetsnake.context().counter('seen').increment(len(items))
                    return items
                """).setWorkers(2, 2);
        Job job = Jobs.start(
                Jobs.member(),
                Jobs.numbers(5000),
                Jobs.workers(config, 3),
                Jobs.newList(),
                new JobConfig().setStoreMetricsAfterJobCompletion(true));
        job.join();
        assertThat(Stream.of("seen", "pythonItems", "pythonWorkers")
                        .map(name -> job.getMetrics().get(name).stream()
                                .mapToLong(Measurement::value)
                                .sum()))
                .containsExactly(5000L, 5000L, 2L);
    }

    @Test
    void badItemsAndCrashesAreDeadLettersInTheirPlaces() {
        var config = project.each("os.abort() if item == '70' else str(1 // (int(item) % 100))")
                .setWorkers(2, 2);
        var results = Jobs.tryMap(config, Jobs.numbers(500));
        assertThat(results).map(PythonResult::input).isEqualTo(Jobs.numbers(500));
        assertThat(results)
                .filteredOn(result -> result.error() != null)
                .map(PythonResult::input)
                .containsExactly("0", "70", "100", "200", "300", "400");
    }

    @Test
    void anExceptionABrokenImportOrAFailedCloseFailsTheJob() {
        assertThat(Jobs.failure(project.each("1 / 0").setWorkers(2, 4), "a"))
                .contains("Python stage", "ZeroDivisionError");
        assertThat(Jobs.failure(project.handler("import no_such_model").setWorkers(2, 4), "a"))
                .contains("no_such_model");
        assertThat(Jobs.failure(
                        project.handler(SLEEPING + "        raise OSError('disk full')")
                                .setWorkers(2, 4),
                        "a"))
                .contains("Python stage", "disk full");
    }

    @Test
    void aCancelEndsWorkersThatHang() {
        Job job = Jobs.start(
                project.handler(
                                LOGGING
                                        + "def transform_list(items):\n    print(1, file=open('$OUT/called', 'a'), flush=True)\n    time.sleep(3600)")
                        .setWorkers(2, 2),
                "a");
        project.awaitEvidence("called", 1);
        Jobs.cancel(job);
        assertThat(project.evidence("pids")).hasSize(2).noneMatch(Waiting::isRunning);
    }

    @Test
    void aStatefulStageAndAnEmptyRangeAreRefused() {
        var config = project.handler(Project.ECHO).setWorkers(1, 2);
        assertThatThrownBy(() -> Pipeline.create()
                        .readFrom(TestSources.items("a"))
                        .apply(PythonTransforms.mapStatefulUsingPythonBatch(item -> item, config, String.class)))
                .hasMessageContaining("setWorkers is for stateless stages");
        assertThatThrownBy(() -> config.setWorkers(3, 2)).hasMessageContaining("maximum of workers must be at least 3");
        assertThatThrownBy(() -> config.setWorkers(0, 2)).hasMessageContaining("minimum of workers must be at least 1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void thePoolGrowsUnderLoadAndShrinksAfterItAndEveryResultComesOnceAndInOrderThroughARestart(boolean fork) {
        List<String> input = new CopyOnWriteArrayList<>();
        List<String> results = Jobs.newList();
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            Job job = stream(project.handler(SLEEPING).setWorkers(1, 4).setForkAfterImport(fork), input, results);
            loadUntil(
                    input,
                    results,
                    () -> log.lines().stream()
                            .anyMatch(line ->
                                    line.contains("stays at 4 workers: items are waiting, but that is the maximum")));
            assertThat(log.await("grows from 1 to 2")).contains("items are waiting");
            assertThat(log.await("to 1 worker")).contains("shrinks from", "fewer would have done");
            Waiting.untilEnded(project.awaitEvidence("closed", 3));

            loadUntil(
                    input,
                    results,
                    () -> log.lines().stream()
                                    .filter(line -> line.contains("grows from 1 to"))
                                    .count()
                            > 1);
            int closed = project.evidence("closed").size();
            job.restart();
            project.awaitEvidence("closed", closed + 1);
            input.add("last");
            Waiting.await().until(() -> List.copyOf(results).contains("last"));
            Jobs.cancel(job);
        }
        assertThat(results).isEqualTo(input);
    }

    @Test
    @Tag("slow")
    void aFurtherWorkerThatCannotStartDoesNotFailTheJob() {
        List<String> input = new CopyOnWriteArrayList<>();
        List<String> results = Jobs.newList();
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            Job job = stream(
                    project.handler(SLEEPING + "assert jetsnake.context().worker_index == 0, 'no room on the device'")
                            .setWorkers(1, 4),
                    input,
                    results);
            loadUntil(
                    input,
                    results,
                    () -> log.lines().stream()
                            .anyMatch(line ->
                                    line.contains("goes on without it") && line.contains("no room on the device")));
            Waiting.await().until(() -> results.size() >= input.size());
            Jobs.cancel(job);
        }
        assertThat(results).isEqualTo(input);
    }

    private static Map<Integer, List<Integer>> byLastDigit(Stream<Integer> items) {
        return items.collect(Collectors.groupingBy(item -> item % 10));
    }

    private static Job stream(PythonServiceConfig config, List<String> input, List<String> results) {
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        pipeline.readFrom(Jobs.from(input))
                .withoutTimestamps()
                .apply(PythonTransforms.mapUsingPython(config))
                .writeTo(Jobs.into(results));
        return Jobs.member()
                .getJet()
                .newJob(
                        pipeline,
                        new JobConfig()
                                .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                .setSnapshotIntervalMillis(3000));
    }

    private static void loadUntil(List<String> input, List<String> results, BooleanSupplier condition) {
        Waiting.await().until(() -> {
            while (input.size() < results.size() + 200) {
                input.add(Integer.toString(input.size()));
            }
            return condition.getAsBoolean();
        });
    }
}
