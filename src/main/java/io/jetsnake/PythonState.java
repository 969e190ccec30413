package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.SavedStateSource;
import io.jetsnake.internal.jet.StateQuestions;
import io.jetsnake.internal.spec.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and seeds the state of stateful Python stages. Keys and values are converted as a stage's items and results are. A stage
 * is named as with {@code setName}.
 *
 * <pre>{@code
 * Optional<Double> total = PythonState.get(hazelcast, job, "totals", "card 7", Double.class);
 * }</pre>
 */
public final class PythonState {
    private PythonState() {}

    /**
     * One key's value in a running stream, from a member or a client. It is the value after the last answered batch, which no
     * checkpoint need have yet.
     *
     * @throws JetException if the job does not run, has no such stage, or the value is not of that type
     */
    public static <V> Optional<V> get(HazelcastInstance hazelcast, Job job, String stage, Object key, Class<V> type) {
        requireNonNull(type, "type must not be null");
        try {
            Object found = StateQuestions.ask(
                    requireNonNull(hazelcast, "hazelcast must not be null"),
                    requireNonNull(job, "job must not be null"),
                    requireNonNull(stage, "stage must not be null"),
                    new KeyWriter(Conversions.DEFAULT).canonical(requireNonNull(key, "key must not be null")),
                    StateQuestions.Form.JAVA);
            return Optional.ofNullable(found)
                    .map(value -> bound(value instanceof byte[] pickle ? Pickles.read(pickle) : value, type));
        } catch (Failure | Mismatch e) {
            throw new JetException(
                    "The state of the key " + Mismatch.excerpt(key) + " cannot be read: " + e.getMessage());
        }
    }

    /**
     * A bounded stage with the keys and values that a stage has in a checkpoint.
     *
     * @param checkpoint names the stream or the copy with {@link CheckpointConfig#startFrom(String)}, and perhaps its directory
     *     and a number
     * @param cfg that of the stage, whose project has the classes of its state
     */
    public static <K, V> BatchStage<Map.Entry<K, V>> read(
            Pipeline pipeline,
            CheckpointConfig checkpoint,
            String stage,
            PythonServiceConfig cfg,
            Class<K> keyType,
            Class<V> valueType) {
        StartOptions wanted = checkpoint.options();
        Arguments.require(!wanted.from().isEmpty(), "say whose checkpoint to read, with startFrom(name)");
        PythonServiceConfig reader = new PythonServiceConfig(cfg.settings()
                .without(Setting.INPUT_FN)
                .without(Setting.PLUGIN)
                .without(Setting.UPDATABLE)
                .with(Setting.HANDLER_MODULE, "jetsnake._operators.state_forms")
                .with(Setting.HANDLER_FUNCTION, "read_keys"));
        return pipeline.readFrom(SavedStateSource.of(
                        new SavedStateSource.Wanted(wanted.root(), wanted.from(), wanted.number(), stage)))
                .apply(PythonTransforms.mapUsingPythonBatch(reader, Object.class))
                .setName("state of " + stage)
                .setLocalParallelism(1)
                .map(new Entries<>(keyType, valueType));
    }

    /**
     * Gives a stateful stage its first state, before its first item. A stage that has its state from a checkpoint does without, and
     * the entries are then not even read.
     *
     * @param entries with each key once, and with no source in common with the stage's input
     * @return the stage
     */
    public static <S extends GeneralStage<?>> S initialize(S stage, BatchStage<? extends Map.Entry<?, ?>> entries) {
        DagHook.initialize(stage, requireNonNull(entries, "entries must not be null"), "");
        return stage;
    }

    /**
     * Like {@link #initialize(GeneralStage, BatchStage)}, but the entries also go on top of a checkpoint's state, once for each
     * version. That repairs their keys, and an entry whose value is null deletes its key. Other keys stay as they are.
     */
    public static <S extends GeneralStage<?>> S initialize(
            S stage, BatchStage<? extends Map.Entry<?, ?>> entries, String version) {
        DagHook.initialize(
                stage, requireNonNull(entries, "entries must not be null"), Arguments.text(version, "version"));
        return stage;
    }

    @SuppressWarnings("unchecked")
    private static <T> T bound(@Nullable Object value, Class<T> type) {
        return (T) new Binder(Conversions.DEFAULT).output(value, type, null);
    }

    private record Entries<K, V>(Class<K> keyType, Class<V> valueType) implements FunctionEx<Object, Map.Entry<K, V>> {
        @Override
        public Map.Entry<K, V> applyEx(Object pair) {
            List<?> parts = Pickles.elements(pair);
            try {
                return Util.entry(bound(parts.get(0), keyType), bound(parts.get(1), valueType));
            } catch (Mismatch e) {
                throw new JetException("The state of the key " + Mismatch.excerpt(String.valueOf(parts.get(0)))
                        + " cannot be read: " + e.getMessage());
            }
        }
    }
}
