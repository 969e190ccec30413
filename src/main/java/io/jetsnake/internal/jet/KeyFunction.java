package io.jetsnake.internal.jet;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serial;
import java.io.Serializable;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Gives Jet the canonical bytes of an item's key, by which it routes both the item and the key's state. Thread-safe. */
public final class KeyFunction implements FunctionEx<Object, byte[]> {
    private static final long serialVersionUID = 1L;

    /** For an item without a valid key. The processor that gets it says what is wrong. */
    private static final byte[] NONE = {0};

    private final transient Serializable storedForm;
    private final transient FunctionEx<Object, ?> keyFn;
    private final transient Conversions conversions;
    private final transient Queue<KeyWriter> idle = new ConcurrentLinkedQueue<>();

    /** @param storedForm is serialized in place of this, and has to turn back into it */
    public KeyFunction(Serializable storedForm, StageSettings settings) {
        this.storedForm = storedForm;
        this.keyFn = settings.get(Setting.KEY_FN);
        this.conversions = settings.conversions();
    }

    @Override
    public byte[] applyEx(Object item) {
        try {
            Object key = keyFn.applyEx(item);
            byte[] simple = KeyWriter.simple(key);
            return simple == null ? canonical(key) : simple;
        } catch (Exception e) {
            return NONE;
        }
    }

    private byte[] canonical(@Nullable Object key) {
        KeyWriter found = idle.poll();
        KeyWriter writer = found == null ? new KeyWriter(conversions) : found;
        try {
            return writer.canonical(key);
        } finally {
            idle.add(writer);
        }
    }

    @Serial
    private Object writeReplace() {
        return storedForm;
    }
}
