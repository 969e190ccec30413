package io.jetsnake;

import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.Arguments;

/**
 * Adds a Python stage through a stage's {@code using} method.
 *
 * <pre>{@code
 * payments.using(PythonExtension.python())
 *         .baseDir("scorer")
 *         .handlerModule("handler")
 *         .map(Score.class)
 *         .writeTo(Sinks.logger());
 * }</pre>
 *
 * <p>Choose it if your code was written for the extension of {@code hazelcast-jet-python}. Otherwise prefer {@link
 * PythonTransforms}, which describes the stages and also has the stateful ones. This is the only class of Jetsnake that
 * needs Hazelcast 5.7.
 *
 * @param <T> the type of the input
 */
public final class PythonExtension<T>
        implements StreamStage.StageExtension<T, PythonExtension.StreamBuilder<T>>,
                BatchStage.StageExtension<T, PythonExtension.BatchBuilder<T>> {

    private PythonExtension() {}

    /** To pass to a stage's {@code using}. */
    public static <T> PythonExtension<T> python() {
        return new PythonExtension<>();
    }

    @Override
    public StreamBuilder<T> extend(StreamStage<T> stage) {
        return new StreamBuilder<>(stage);
    }

    @Override
    public BatchBuilder<T> extend(BatchStage<T> stage) {
        return new BatchBuilder<>(stage);
    }

    /**
     * The builder of a stage of plain strings. The setters are those of {@link PythonServiceConfig}.
     *
     * @param <S> the type of that stage
     */
    public sealed interface PythonStage<S extends GeneralStage<String>> {
        PythonStage<S> baseDir(String baseDir);

        PythonStage<S> handlerFile(String handlerFile);

        PythonStage<S> handlerModule(String handlerModule);

        PythonStage<S> handlerFunction(String handlerFunction);

        /** Unlike the others, this also applies when the stage is added with a config. */
        PythonStage<S> maxBatchSize(int maxBatchSize);

        /** Adds the stage, with what was set here. */
        S map();

        /** Adds the stage, with this config in place of the handler that was set here. */
        S map(PythonServiceConfig cfg);
    }

    /**
     * What the two builders share.
     *
     * @param <B> the builder's own type
     */
    public abstract static sealed class Builder<B extends PythonStage<S>, S extends GeneralStage<String>>
            implements PythonStage<S> {
        final PythonServiceConfig config = new PythonServiceConfig();
        int maxBatchSize = Integer.MAX_VALUE;

        private Builder() {}

        @Override
        public B baseDir(String baseDir) {
            config.setBaseDir(baseDir);
            return self();
        }

        @Override
        public B handlerFile(String handlerFile) {
            config.setHandlerFile(handlerFile);
            return self();
        }

        @Override
        public B handlerModule(String handlerModule) {
            config.setHandlerModule(handlerModule);
            return self();
        }

        @Override
        public B handlerFunction(String handlerFunction) {
            config.setHandlerFunction(handlerFunction);
            return self();
        }

        @Override
        public B maxBatchSize(int maxBatchSize) {
            this.maxBatchSize = Arguments.atLeast(maxBatchSize, 1, "maxBatchSize");
            return self();
        }

        @Override
        public S map() {
            return map(config);
        }

        @SuppressWarnings("unchecked")
        private B self() {
            return (B) this;
        }
    }

    /** Adds a Python stage to a stream. */
    public static final class StreamBuilder<T> extends Builder<StreamBuilder<T>, StreamStage<String>> {
        private final StreamStage<T> stage;

        private StreamBuilder(StreamStage<T> stage) {
            this.stage = stage;
        }

        @Override
        public StreamStage<String> map(PythonServiceConfig cfg) {
            return PendingStage.strings(cfg, maxBatchSize).addTo(stage);
        }

        public <R> StreamStage<R> map(Class<R> resultType) {
            return map(config, resultType);
        }

        public <R> StreamStage<R> map(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.map(cfg, resultType, maxBatchSize).addTo(stage);
        }

        public <R> StreamStage<R> flatMap(Class<R> resultType) {
            return flatMap(config, resultType);
        }

        public <R> StreamStage<R> flatMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.flatMap(cfg, resultType, maxBatchSize).addTo(stage);
        }

        public <R> StreamStage<PythonResult<T, R>> tryMap(Class<R> resultType) {
            return tryMap(config, resultType);
        }

        public <R> StreamStage<PythonResult<T, R>> tryMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.map(cfg, resultType, maxBatchSize)
                    .withDeadLetters()
                    .addTo(stage);
        }

        public <R> StreamStage<PythonResult<T, R>> tryFlatMap(Class<R> resultType) {
            return tryFlatMap(config, resultType);
        }

        public <R> StreamStage<PythonResult<T, R>> tryFlatMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.flatMap(cfg, resultType, maxBatchSize)
                    .withDeadLetters()
                    .addTo(stage);
        }
    }

    /** Adds a Python stage to a batch. */
    public static final class BatchBuilder<T> extends Builder<BatchBuilder<T>, BatchStage<String>> {
        private final BatchStage<T> stage;

        private BatchBuilder(BatchStage<T> stage) {
            this.stage = stage;
        }

        @Override
        public BatchStage<String> map(PythonServiceConfig cfg) {
            return PendingStage.strings(cfg, maxBatchSize).addTo(stage);
        }

        public <R> BatchStage<R> map(Class<R> resultType) {
            return map(config, resultType);
        }

        public <R> BatchStage<R> map(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.map(cfg, resultType, maxBatchSize).addTo(stage);
        }

        public <R> BatchStage<R> flatMap(Class<R> resultType) {
            return flatMap(config, resultType);
        }

        public <R> BatchStage<R> flatMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.flatMap(cfg, resultType, maxBatchSize).addTo(stage);
        }

        public <R> BatchStage<PythonResult<T, R>> tryMap(Class<R> resultType) {
            return tryMap(config, resultType);
        }

        public <R> BatchStage<PythonResult<T, R>> tryMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.map(cfg, resultType, maxBatchSize)
                    .withDeadLetters()
                    .addTo(stage);
        }

        public <R> BatchStage<PythonResult<T, R>> tryFlatMap(Class<R> resultType) {
            return tryFlatMap(config, resultType);
        }

        public <R> BatchStage<PythonResult<T, R>> tryFlatMap(PythonServiceConfig cfg, Class<R> resultType) {
            return PendingStage.flatMap(cfg, resultType, maxBatchSize)
                    .withDeadLetters()
                    .addTo(stage);
        }
    }
}
