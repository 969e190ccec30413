package io.jetsnake.bench;

import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.List;

/** Three ways to put a prefix on each string, each with a local parallelism of one. */
enum Echo {
    JAVA("Java map"),
    OFFICIAL("official module"),
    JETSNAKE("Jetsnake");

    static final List<Echo> ALL = List.of(values());
    static final String PREFIX = "echo-";

    private static final String HANDLER = "src/bench/python/handlers/echo_strings.py";

    private final String label;

    Echo(String label) {
        this.label = label;
    }

    BatchStage<String> after(BatchStage<String> input) {
        BatchStage<String> stage = switch (this) {
            case JAVA -> input.map(item -> PREFIX + item);
            case OFFICIAL ->
                input.apply(com.hazelcast.jet.python.PythonTransforms.mapUsingPythonBatch(
                        new com.hazelcast.jet.python.PythonServiceConfig().setHandlerFile(HANDLER)));
            case JETSNAKE ->
                input.apply(PythonTransforms.mapUsingPythonBatch(new PythonServiceConfig().setHandlerFile(HANDLER)));
        };
        return stage.setLocalParallelism(1);
    }

    @Override
    public String toString() {
        return label;
    }
}
