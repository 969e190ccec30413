package io.jetsnake;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Stage;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.stage.PythonStages;

/**
 * Python stages, to pass to a stage's {@code apply}.
 *
 * <p>Each runs one Python process per unit of local parallelism on every member. A process gets its items once and in
 * order, a batch per call, and results keep their inputs' order and timestamps. The stage bears the method's name.
 */
public final class PythonTransforms {
    private static final String MAP = "mapUsingPython";
    private static final String MAP_BATCH = "mapUsingPythonBatch";

    private PythonTransforms() {}

    /** Maps a stream of strings through a handler that returns one string for each. */
    public static FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(PythonServiceConfig cfg) {
        return mapUsingPython(cfg, Integer.MAX_VALUE);
    }

    /** Like {@link #mapUsingPython(PythonServiceConfig)}, with at most this many items in a call. */
    public static FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(
            PythonServiceConfig cfg, int maxBatchSize) {
        Arguments.atLeast(maxBatchSize, 1, "maxBatchSize");
        return stage -> stage.customTransform(MAP, vertex(stage, cfg, maxBatchSize));
    }

    /**
     * Like {@link #mapUsingPython(PythonServiceConfig)}, with all items of one key going to one process.
     *
     * @deprecated put {@code rebalance(keyFn)} before the stage
     */
    @Deprecated
    public static <K> FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(
            FunctionEx<? super String, ? extends K> keyFn, PythonServiceConfig cfg) {
        return stage -> stage.groupingKey(keyFn).customTransform(MAP, vertex(stage, cfg, Integer.MAX_VALUE));
    }

    /** Maps a batch of strings through a handler that returns one string for each. */
    public static FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(PythonServiceConfig cfg) {
        return mapUsingPythonBatch(cfg, Integer.MAX_VALUE);
    }

    /** Like {@link #mapUsingPythonBatch(PythonServiceConfig)}, with at most this many items in a call. */
    public static FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(
            PythonServiceConfig cfg, int maxBatchSize) {
        Arguments.atLeast(maxBatchSize, 1, "maxBatchSize");
        return stage -> stage.customTransform(MAP_BATCH, vertex(stage, cfg, maxBatchSize));
    }

    /**
     * Like {@link #mapUsingPythonBatch(PythonServiceConfig)}, with all items of one key going to one process.
     *
     * @deprecated put {@code rebalance(keyFn)} before the stage
     */
    @Deprecated
    public static <K> FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(
            FunctionEx<? super String, ? extends K> keyFn, PythonServiceConfig cfg) {
        return stage -> stage.groupingKey(keyFn).customTransform(MAP_BATCH, vertex(stage, cfg, Integer.MAX_VALUE));
    }

    private static ProcessorMetaSupplier vertex(Stage upstream, PythonServiceConfig cfg, int maxBatchSize) {
        cfg.validate();
        return PythonStages.prepare(upstream.getPipeline(), cfg.toSpec(maxBatchSize), cfg.maxUploadSize());
    }
}
