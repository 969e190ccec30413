package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.PythonStages;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.Cardinality;
import io.jetsnake.internal.spec.Setting.Codec;
import io.jetsnake.internal.spec.Setting.FailurePolicy;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicReference;

/** A Python stage that is yet to be added to a pipeline. */
record PendingStage(
        Codec codec,
        Cardinality cardinality,
        FailurePolicy failurePolicy,
        PythonServiceConfig config,
        Class<?> resultType,
        int maxBatchSize)
        implements Serializable {
    PendingStage {
        requireNonNull(config, "cfg must not be null");
        requireNonNull(resultType, "resultType must not be null");
        Arguments.atLeast(maxBatchSize, 1, "maxBatchSize");
    }

    static PendingStage strings(PythonServiceConfig config, int maxBatchSize) {
        return new PendingStage(Codec.STRINGS, Cardinality.ONE, FailurePolicy.FAIL, config, String.class, maxBatchSize);
    }

    static PendingStage map(PythonServiceConfig config, Class<?> resultType, int maxBatchSize) {
        return new PendingStage(Codec.VALUES, Cardinality.ONE, FailurePolicy.FAIL, config, resultType, maxBatchSize);
    }

    static PendingStage flatMap(PythonServiceConfig config, Class<?> resultType, int maxBatchSize) {
        return new PendingStage(Codec.VALUES, Cardinality.MANY, FailurePolicy.FAIL, config, resultType, maxBatchSize);
    }

    PendingStage withDeadLetters() {
        return new PendingStage(codec, cardinality, FailurePolicy.DEAD_LETTER, config, resultType, maxBatchSize);
    }

    /** That of the method which makes such a stage. */
    String name() {
        boolean flat = cardinality == Cardinality.MANY;
        return (failurePolicy == FailurePolicy.FAIL ? (flat ? "flatMap" : "map") : (flat ? "tryFlatMap" : "tryMap"))
                + "UsingPython";
    }

    String batchName() {
        return name() + "Batch";
    }

    <R> StreamStage<R> addTo(StreamStage<?> upstream) {
        return (StreamStage<R>) this.<R>add(upstream, name());
    }

    <R> BatchStage<R> addTo(BatchStage<?> upstream) {
        return (BatchStage<R>) this.<R>add(upstream, batchName());
    }

    <T, R> FunctionEx<StreamStage<T>, StreamStage<R>> statefulStream(FunctionEx<? super T, ?> keyFn) {
        requireNonNull(keyFn, "keyFn must not be null");
        return upstream -> (StreamStage<R>) this.<T, R>addStateful(upstream, keyFn, name());
    }

    <T, R> FunctionEx<BatchStage<T>, BatchStage<R>> statefulBatch(FunctionEx<? super T, ?> keyFn) {
        requireNonNull(keyFn, "keyFn must not be null");
        return upstream -> (BatchStage<R>) this.<T, R>addStateful(upstream, keyFn, batchName());
    }

    /** For a stage that is partitioned by this key. */
    @SuppressWarnings("unchecked")
    ProcessorMetaSupplier vertexByKey(GeneralStage<?> upstream, FunctionEx<?, ?> keyFn) {
        StageSettings settings = config.settings();
        return vertex(
                upstream,
                settings.get(Setting.UPDATABLE)
                        ? settings.with(Setting.ROUTING_KEY_FN, (FunctionEx<Object, ?>) keyFn)
                        : settings);
    }

    boolean hasStandIn() {
        return config.settings().hasStandIn();
    }

    private <R> GeneralStage<R> add(GeneralStage<?> upstream, String name) {
        return hasStandIn()
                ? upstream.<R>flatMap(new StandIn(settings(config.settings()))::outputs)
                        .setName(name)
                : upstream.customTransform(name, vertex(upstream, config.settings()));
    }

    private <T, R> GeneralStage<R> addStateful(
            GeneralStage<T> upstream, FunctionEx<? super T, ?> keyFn, String stateless) {
        StageSettings settings = keyed(keyFn);
        String name = stateless.replace("Using", "StatefulUsing");
        if (!hasStandIn()) {
            return PythonStages.routedByKey(upstream.groupingKey(StoredStage.keyFunction(settings))
                    .<R>customTransform(name, vertex(upstream, settings)));
        }
        GeneralStage<R> standIn = PythonStages.routedByKey(upstream.groupingKey(keyFn)
                .<AtomicReference<Object>, R>flatMapStateful(
                        AtomicReference::new, new StandIn(settings(settings))::outputs)
                .setName(name));
        return settings.get(Setting.KEEP_ORDER) ? DagHook.mark(standIn, DagHook.Role.STATEFUL) : standIn;
    }

    @SuppressWarnings("unchecked")
    private StageSettings keyed(FunctionEx<?, ?> keyFn) {
        if (config.settings().has(Setting.WORKERS)) {
            throw new InvalidPythonServiceConfigException(
                    "setWorkers is for stateless stages. A stateful stage has a process for each unit of its local parallelism");
        }
        return config.settings().with(Setting.KEY_FN, (FunctionEx<Object, ?>) keyFn);
    }

    ProcessorMetaSupplier vertex(GeneralStage<?> upstream, StageSettings given) {
        if (given.isKeyed() || upstream.getPipeline().isPreserveOrder()) {
            DagHook.of(upstream.getPipeline());
        }
        return StoredStage.vertex(PythonStages.prepare(upstream, settings(given)));
    }

    /** Adds what kind of stage this is. */
    StageSettings settings(StageSettings given) {
        config.validate();
        StageSettings settings = given.with(Setting.CODEC, codec)
                .with(Setting.CARDINALITY, cardinality)
                .with(Setting.FAILURE_POLICY, failurePolicy)
                .with(Setting.RESULT_TYPE, resultType)
                .with(Setting.USER, System.getProperty("user.name"));
        if (maxBatchSize < settings.find(Setting.MAX_BATCH_SIZE).orElse(Integer.MAX_VALUE)) {
            settings = settings.with(Setting.MAX_BATCH_SIZE, maxBatchSize);
        }
        if (settings.has(Setting.PLUGIN)) { // Stages that were given the same object share one instance.
            Object plugin = settings.get(Setting.PLUGIN);
            settings = settings.with(
                    Setting.PLUGIN_ID,
                    plugin.getClass().getName() + "-" + Integer.toHexString(System.identityHashCode(plugin)));
        }
        return settings;
    }
}
