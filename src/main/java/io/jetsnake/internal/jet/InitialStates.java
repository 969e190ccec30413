package io.jetsnake.internal.jet;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.StoredKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the items of a stateful stage's initial state into entries like those of its snapshots. An item is an entry of a key and
 * a value, or from a Python program a list of the parts of a {@link StoredKey}.
 */
public final class InitialStates extends AbstractProcessor {
    /** Of the edge that brings them to the stateful stage. */
    public static final int ORDINAL = 1;

    private final Conversions conversions;
    private final KeyWriter keys;
    private final int maxSize;
    private @Nullable Object refused;

    /** Jobs store it, with those settings of the stateful stage that it needs. */
    public record Factory(Map<String, Object> settings) implements SupplierEx<Processor> {
        public static Factory of(StageSettings stage) {
            return new Factory(StageSettings.DEFAULTS
                    .with(Setting.CONVERTERS, stage.get(Setting.CONVERTERS))
                    .with(Setting.MAX_STATE_SIZE, stage.get(Setting.MAX_STATE_SIZE))
                    .toStored());
        }

        @Override
        public Processor getEx() {
            return new InitialStates(StageSettings.fromStored(settings));
        }
    }

    private InitialStates(StageSettings settings) {
        this.conversions = settings.conversions();
        this.keys = new KeyWriter(conversions);
        this.maxSize = settings.get(Setting.MAX_STATE_SIZE).intValue();
    }

    @Override
    protected boolean tryProcess(int ordinal, Object item) {
        Object entry = refused == null ? entryOf(item) : refused;
        refused = tryEmit(entry) ? null : entry;
        return refused == null;
    }

    private Object entryOf(Object item) {
        StoredKey stored = item instanceof List<?> parts
                ? new StoredKey((byte[]) parts.get(0), (byte[]) parts.get(1), parts.get(2))
                : storedOf((Map.Entry<?, ?>) item);
        return Util.entry(stored.canonical(), stored.write());
    }

    private StoredKey storedOf(Map.Entry<?, ?> entry) {
        Object value = entry.getValue();
        try {
            return new StoredKey(
                    keys.canonical(entry.getKey()),
                    keys.pickle(entry.getKey()),
                    value == null || value instanceof Long || value instanceof Double
                            ? value
                            : value instanceof Integer number
                                    ? (Object) number.longValue()
                                    : ValueWriter.pickle(value, maxSize, conversions));
        } catch (Mismatch e) {
            throw new JetException("The initial state of the key " + Mismatch.excerpt(entry.getKey())
                    + " cannot be given to Python: " + e.getMessage());
        }
    }
}
