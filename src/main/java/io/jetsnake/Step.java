package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.worker.WorkerSpec.Kind;
import java.io.Serializable;

/** A Python stage that is yet to be added to a pipeline. */
record Step(String name, Kind kind, PythonServiceConfig config, Class<?> resultType, int maxBatchSize)
        implements Serializable {

    Step {
        requireNonNull(config, "cfg must not be null");
        requireNonNull(resultType, "resultType must not be null");
        Arguments.atLeast(maxBatchSize, 1, "maxBatchSize");
    }

    static Step strings(PythonServiceConfig config, int maxBatchSize) {
        return new Step("mapUsingPython", Kind.STRINGS, config, String.class, maxBatchSize);
    }

    static Step map(PythonServiceConfig config, Class<?> resultType, int maxBatchSize) {
        return new Step("mapUsingPython", Kind.MAP, config, resultType, maxBatchSize);
    }

    static Step flatMap(PythonServiceConfig config, Class<?> resultType, int maxBatchSize) {
        return new Step("flatMapUsingPython", Kind.FLAT_MAP, config, resultType, maxBatchSize);
    }

    static Step tryMap(PythonServiceConfig config, Class<?> resultType, int maxBatchSize) {
        return new Step("tryMapUsingPython", Kind.TRY_MAP, config, resultType, maxBatchSize);
    }

    String batchName() {
        return name + "Batch";
    }

    <R> StreamStage<R> addTo(StreamStage<?> upstream) {
        return upstream.customTransform(name, vertex(upstream));
    }

    <R> BatchStage<R> addTo(BatchStage<?> upstream) {
        return upstream.customTransform(batchName(), vertex(upstream));
    }

    ProcessorMetaSupplier vertex(GeneralStage<?> upstream) {
        config.validate();
        return config.toVertex(upstream, this);
    }
}
