package io.jetsnake.cli.options;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;

/** Picks the kind of stage for the command line's records. */
public final class Stages {
    private Stages() {}

    /** Text in and out is a stage of plain strings, as with the official module. */
    @SuppressWarnings("unchecked")
    public static FunctionEx<BatchStage<Object>, ? extends BatchStage<?>> python(
            PythonServiceConfig config, boolean text, boolean keepFailures) {
        Class<?> resultType = text ? String.class : Object.class;
        if (keepFailures) {
            return PythonTransforms.tryMapUsingPythonBatch(config, resultType);
        }
        return text
                ? rows ->
                        ((BatchStage<String>) (BatchStage<?>) rows).apply(PythonTransforms.mapUsingPythonBatch(config))
                : PythonTransforms.mapUsingPythonBatch(config, resultType);
    }
}
