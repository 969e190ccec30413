package io.jetsnake;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.StreamStage;

/**
 * Python stages, to pass to a Jet stage's {@code apply}.
 *
 * <pre>{@code
 * PythonServiceConfig scorer = new PythonServiceConfig().setBaseDir("scorer").setHandlerModule("handler");
 * payments.apply(PythonTransforms.mapUsingPython(scorer, Score.class))
 *         .setLocalParallelism(4)
 *         .writeTo(Sinks.logger());
 * }</pre>
 *
 * <p>Choose the method by what the handler does:
 *
 * <ul>
 *   <li>{@code map} gives one result for each item. {@code flatMap} gives any number, so it can also filter.
 *   <li>With {@code try}, a bad item becomes a failed {@link PythonResult} and the job goes on. Choose it for input that
 *       you do not control, since otherwise one bad item fails the job.
 *   <li>With {@code Stateful}, the handler has a value and timers for each key. Choose it over Python's global variables,
 *       which are lost in a restart.
 *   <li>The methods that end in {@code Batch} are for a {@link BatchStage}, and the others for a {@link StreamStage}.
 *   <li>Give a result class, unless a plain {@code map} takes and returns strings. The stage then takes any input:
 *       records, beans and maps arrive as dicts, other values as their natural Python types, and results come back the same
 *       way. A value that would change on the way is an error.
 * </ul>
 *
 * <p>Without {@link PythonServiceConfig#setWorkers}, a stage runs as many Python processes on every member as its local
 * parallelism says. A process gets its items in order, as a list for each call. A {@code try} stage or a retry may give it
 * an item again. Results keep their inputs' order and timestamps. Unless you rename it, the stage has the method's name.
 */
public final class PythonTransforms {
    private static final int ANY_SIZE = Integer.MAX_VALUE;

    private PythonTransforms() {}

    /** Maps a stream of strings through a handler that returns one string for each. */
    public static FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(PythonServiceConfig cfg) {
        return mapUsingPython(cfg, ANY_SIZE);
    }

    /** Like {@link #mapUsingPython(PythonServiceConfig)}, with at most this many items in a call. */
    public static FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(
            PythonServiceConfig cfg, int maxBatchSize) {
        return PendingStage.strings(cfg, maxBatchSize)::addTo;
    }

    /**
     * Like {@link #mapUsingPython(PythonServiceConfig)}, with all items of one key going to one process.
     *
     * @deprecated put {@code rebalance(keyFn)} before the stage
     */
    @Deprecated
    public static <K> FunctionEx<StreamStage<String>, StreamStage<String>> mapUsingPython(
            FunctionEx<? super String, ? extends K> keyFn, PythonServiceConfig cfg) {
        PendingStage pending = PendingStage.strings(cfg, ANY_SIZE);
        return stage -> pending.hasStandIn()
                ? pending.addTo(stage)
                : stage.groupingKey(keyFn).customTransform(pending.name(), pending.vertexByKey(stage, keyFn));
    }

    /** Maps a stream through a handler that returns one result for each item. */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<R>> mapUsingPython(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE)::addTo;
    }

    /** The handler returns an iterable of outputs for each item; an empty one drops the item. */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<R>> flatMapUsingPython(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE)::addTo;
    }

    /**
     * Emits each item with its result, or with its failure if the handler raises, crashes or times out on it. To find
     * that item, the stage calls the handler again on parts of the batch, so the handler may see other items again too.
     */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<PythonResult<T, R>>> tryMapUsingPython(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).withDeadLetters()::addTo;
    }

    /**
     * Emits each of an item's outputs with that item, or in place of them all one failure. Faults are found as in {@link
     * #tryMapUsingPython}. The member holds an item's outputs until it has them all.
     */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<PythonResult<T, R>>> tryFlatMapUsingPython(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).withDeadLetters()::addTo;
    }

    /** Maps a batch of strings through a handler that returns one string for each. */
    public static FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(PythonServiceConfig cfg) {
        return mapUsingPythonBatch(cfg, ANY_SIZE);
    }

    /** Like {@link #mapUsingPythonBatch(PythonServiceConfig)}, with at most this many items in a call. */
    public static FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(
            PythonServiceConfig cfg, int maxBatchSize) {
        return PendingStage.strings(cfg, maxBatchSize)::addTo;
    }

    /**
     * Like {@link #mapUsingPythonBatch(PythonServiceConfig)}, with all items of one key going to one process.
     *
     * @deprecated put {@code rebalance(keyFn)} before the stage
     */
    @Deprecated
    public static <K> FunctionEx<BatchStage<String>, BatchStage<String>> mapUsingPythonBatch(
            FunctionEx<? super String, ? extends K> keyFn, PythonServiceConfig cfg) {
        PendingStage pending = PendingStage.strings(cfg, ANY_SIZE);
        return stage -> pending.hasStandIn()
                ? pending.addTo(stage)
                : stage.groupingKey(keyFn).customTransform(pending.batchName(), pending.vertexByKey(stage, keyFn));
    }

    /** {@link #mapUsingPython(PythonServiceConfig, Class)} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<R>> mapUsingPythonBatch(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE)::addTo;
    }

    /** {@link #flatMapUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<R>> flatMapUsingPythonBatch(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE)::addTo;
    }

    /** {@link #tryMapUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<PythonResult<T, R>>> tryMapUsingPythonBatch(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).withDeadLetters()::addTo;
    }

    /** {@link #tryFlatMapUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<PythonResult<T, R>>> tryFlatMapUsingPythonBatch(
            PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).withDeadLetters()::addTo;
    }

    /**
     * Maps a stream through a handler that has a state and timers for each key: {@code transform_list(items, states)}. All
     * items of a key go to one process in the cluster, {@linkplain PythonServiceConfig#setKeepOrder in their order}. The state is
     * in the job's snapshots, so the job needs a processing guarantee. Keys are equal if their
     * Python values are.
     */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<R>> mapStatefulUsingPython(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).statefulStream(keyFn);
    }

    /** Like {@link #mapStatefulUsingPython}, with an iterable of outputs for each item. */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<R>> flatMapStatefulUsingPython(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).statefulStream(keyFn);
    }

    /**
     * Like {@link #mapStatefulUsingPython}, with dead letters as in {@link #tryMapUsingPython}. An item or a timer that
     * fails changes no state.
     */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<PythonResult<T, R>>> tryMapStatefulUsingPython(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).withDeadLetters().statefulStream(keyFn);
    }

    /** Like {@link #tryMapStatefulUsingPython}, with an iterable of outputs for each item. */
    public static <T, R> FunctionEx<StreamStage<T>, StreamStage<PythonResult<T, R>>> tryFlatMapStatefulUsingPython(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).withDeadLetters().statefulStream(keyFn);
    }

    /** {@link #mapStatefulUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<R>> mapStatefulUsingPythonBatch(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).statefulBatch(keyFn);
    }

    /** {@link #flatMapStatefulUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<R>> flatMapStatefulUsingPythonBatch(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).statefulBatch(keyFn);
    }

    /** {@link #tryMapStatefulUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<PythonResult<T, R>>> tryMapStatefulUsingPythonBatch(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.map(cfg, resultType, ANY_SIZE).withDeadLetters().statefulBatch(keyFn);
    }

    /** {@link #tryFlatMapStatefulUsingPython} for a batch. */
    public static <T, R> FunctionEx<BatchStage<T>, BatchStage<PythonResult<T, R>>> tryFlatMapStatefulUsingPythonBatch(
            FunctionEx<? super T, ?> keyFn, PythonServiceConfig cfg, Class<R> resultType) {
        return PendingStage.flatMap(cfg, resultType, ANY_SIZE).withDeadLetters().statefulBatch(keyFn);
    }
}
