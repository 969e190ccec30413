package io.jetsnake;

import static com.hazelcast.jet.aggregate.AggregateOperations.counting;
import static com.hazelcast.jet.pipeline.WindowDefinition.tumbling;
import static io.jetsnake.PythonExtension.python;
import static io.jetsnake.PythonTransforms.flatMapUsingPython;
import static io.jetsnake.PythonTransforms.flatMapUsingPythonBatch;
import static io.jetsnake.PythonTransforms.mapUsingPython;
import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.support.Jobs.member;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The typed stages, their builder, and the forms that a handler may take. */
class TypedStageTest extends WithProject {
    record Row(long id, double x, String label, Integer gap) {}

    @Test
    void flatMapDropsAndAddsItemsInOrder() {
        var config = project.each("__import__('itertools').repeat(item, item)");
        List<Integer> inputs = List.of(2, 0, 5000, 1);
        assertThat(run(
                        member(),
                        inputs,
                        stage -> stage.apply(flatMapUsingPythonBatch(config, Integer.class))
                                .setLocalParallelism(1)))
                .isEqualTo(inputs.stream()
                        .flatMap(n -> Collections.nCopies(n, n).stream())
                        .toList());
        assertThatThrownBy(() -> run(
                        member(),
                        inputs,
                        stage -> stage.apply(flatMapUsingPythonBatch(project.each("'text'"), String.class))))
                .hasMessageContainingAll(
                        "flatMapUsingPythonBatch",
                        "returned a value of type str at index 0",
                        "is an iterable of outputs");
    }

    @Test
    void everyOutputKeepsItsInputsTimestamp() {
        Pipeline pipeline = Pipeline.create();
        List<String> windows = Jobs.newList();
        pipeline.readFrom(TestSources.items(1, 3, 12))
                .addTimestamps(item -> item, 100)
                .apply(mapUsingPython(project.each("item * 2"), Long.class))
                .apply(flatMapUsingPython(project.each("range(item)"), Long.class))
                .window(tumbling(10))
                .aggregate(counting())
                .map(window -> window.start() + ": " + window.result())
                .writeTo(Jobs.into(windows));
        member().getJet().newJob(pipeline).join();
        assertThat(windows).containsExactlyInAnyOrder("0: 8", "10: 24");
    }

    @Test
    void theBuilderCoversEveryKindOfStage() {
        project.file(
                "h.py",
                Project.ECHO
                        + "def sizes(items): return [len(items)] * len(items)\ndef twice(items): return [[i, i] for i in items]");
        String root = project.root().toString();
        assertThat(run(
                        member(),
                        List.of("a"),
                        stage -> stage.using(python())
                                .handlerFile(root + "/h.py")
                                .map()))
                .containsExactly("echo-a");
        assertThat(run(
                        member(),
                        Jobs.numbers(100),
                        stage -> stage.using(python())
                                .baseDir(root)
                                .handlerModule("h")
                                .handlerFunction("sizes")
                                .maxBatchSize(3)
                                .map(Integer.class)))
                .contains(3)
                .allMatch(size -> size <= 3);
        assertThat(run(
                        member(),
                        List.of(7),
                        stage -> stage.using(python())
                                .flatMap(project.module("h").setHandlerFunction("twice"), Long.class)))
                .containsExactly(7L, 7L);
        assertThat(run(member(), List.of(7), stage -> stage.using(python()).tryMap(project.module("h"), String.class)))
                .singleElement()
                .matches(result -> result.input() == 7 && result.error().type().equals("TypeError"));

        Pipeline pipeline = Pipeline.create();
        List<String> results = Jobs.newList();
        PythonExtension.PythonStage<StreamStage<String>> official = pipeline.readFrom(TestSources.items("a"))
                .addTimestamps(item -> 0, 0)
                .using(python());
        official.map(project.module("h"))
                .using(python())
                .flatMap(project.module("h").setHandlerFunction("twice"), String.class)
                .using(python())
                .map(project.module("h"), String.class)
                .using(python())
                .handlerFile(root + "/h.py")
                .tryMap(String.class)
                .map(PythonResult::value)
                .writeTo(Jobs.into(results));
        member().getJet().newJob(pipeline).join();
        assertThat(results).containsExactly("echo-echo-echo-a", "echo-echo-echo-a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "async "})
    void aClassIsMadeOnceCalledPerBatchAndClosedAtTheEnd(String prefix) {
        var config = project.handler("""
                import asyncio
                class transform_list:
                    def __init__(self):
                        self.total = 0
                        self.loop = asyncio._get_running_loop()
                    %1$sdef __call__(self, items):
                        assert self.loop is asyncio._get_running_loop()
                        self.total += len(items)
                        return items
                    %1$sdef close(self):
                        print(self.total, file=open('$OUT/closed', 'a'), flush=True)
                """.formatted(prefix));
        assertThat(run(config.setMaxBatchSize(10), Jobs.numbers(95))).isEqualTo(Jobs.numbers(95));
        assertThat(project.evidence("closed")).containsExactly("95");

        List<String> results = Jobs.newList();
        var job = Jobs.startEndless(config, results);
        Waiting.await().until(() -> !results.isEmpty());
        Jobs.cancel(job);
        assertThat(project.evidence("closed")).containsExactly("95", "1");
    }

    @Test
    void aCloseThatFailsFailsTheJob() {
        var config = project.handler(
                "class transform_list:\n    def __call__(self, items): return items\n    def close(self): 1 / 0");
        assertThat(Jobs.failure(config, "a")).contains("closing handler.transform_list failed", "ZeroDivisionError");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@jetsnake.pandas_batch\ndef transform_list(frame):\n    assert frame.x.dtype == 'float64'\n    return frame.assign(x=frame.x * 2)",
                "@jetsnake.arrow_batch\ndef transform_list(table):\n    return table.set_column(1, 'x', pyarrow.compute.multiply(table['x'], 2))"
            })
    void tablesCrossAsColumnsWithTheirGapsAndLargeIntegersIntact(String handler) {
        List<Row> rows = IntStream.range(0, 3000)
                .mapToObj(i -> new Row(Long.MAX_VALUE - i, i / 7.0, i % 5 == 0 ? null : "é" + i, i % 3 == 0 ? null : i))
                .toList();
        assertThat(map("import pyarrow.compute\n" + handler, rows, Row.class))
                .isEqualTo(rows.stream()
                        .map(row -> new Row(row.id, row.x * 2, row.label, row.gap))
                        .toList());
    }

    @Test
    void numpyGetsAMatrixOfRecordsMapsOrVectors() {
        String sums = "def transform_list(matrix):\n    return matrix.sum(axis=1)";
        assertThat(map(
                        "@jetsnake.numpy_batch(fields=['id', 'x'])\n" + sums,
                        List.of(new Row(1, 0.5, "a", null), Map.of("x", 2, "id", 3)),
                        Double.class))
                .containsExactly(1.5, 5.0);
        assertThat(map(
                        "@jetsnake.numpy_batch\ndef transform_list(matrix):\n    return matrix * 2",
                        List.of(new float[] {0.1f, 1}, new float[] {2, 3}),
                        float[].class))
                .containsExactly(new float[] {0.2f, 2}, new float[] {4, 6});
    }

    @Test
    void aTableIsNoResultForFlatMapAndMapsNeedTheirColumnsNamed() {
        var tables = project.handler("import jetsnake\ntransform_list = jetsnake.pandas_batch(lambda frame: frame)")
                .setPythonExecutable(Shell.TOOLS + "/bin/python");
        List<Map<String, Integer>> maps = List.of(Map.of("a", 1, "b", 2));
        assertThatThrownBy(() -> run(
                        member(),
                        maps,
                        stage -> stage.apply(flatMapUsingPythonBatch(tables, Object.class))
                                .setLocalParallelism(1)))
                .hasMessageContaining("is an iterable of outputs");
        assertThatThrownBy(
                        () -> map("transform_list = jetsnake.numpy_batch(lambda matrix: matrix)", maps, Object.class))
                .hasMessageContaining("no fixed order");
    }

    @Test
    void aBadRowOfATableIsIsolatedLikeAnyOther() {
        var config = project.handler(
                "import jetsnake\n@jetsnake.pandas_batch\ndef transform_list(frame):\n    assert (frame.id != 40).all()\n    return frame.label");
        List<Object> rows = IntStream.range(0, 100)
                .<Object>mapToObj(i -> Map.of("id", i, "label", i == 60 ? new Object() : "r" + i))
                .toList();
        List<PythonResult<Object, String>> results = run(
                member(),
                rows,
                stage -> stage.apply(PythonTransforms.tryMapUsingPythonBatch(
                                config.setPythonExecutable(Shell.TOOLS + "/bin/python"), String.class))
                        .setLocalParallelism(1));
        assertThat(results)
                .map(PythonResult::value)
                .isEqualTo(IntStream.range(0, 100)
                        .mapToObj(i -> i == 40 || i == 60 ? null : "r" + i)
                        .toList());
    }

    private <T, R> List<R> map(String source, List<T> items, Class<R> type) {
        var config = project.handler("import jetsnake\n" + source).setPythonExecutable(Shell.TOOLS + "/bin/python");
        return run(
                member(),
                items,
                stage -> stage.apply(mapUsingPythonBatch(config, type)).setLocalParallelism(1));
    }
}
