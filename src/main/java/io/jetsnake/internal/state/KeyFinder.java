package io.jetsnake.internal.state;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.function.Predicate;

/** Finds the state of an item's key, and makes it for a new key. */
final class KeyFinder {
    private final FunctionEx<Object, ?> keyFn;
    private final KeyWriter writer;
    private final StateTable table;
    private final Predicate<byte[]> isOurs;

    KeyFinder(StageSettings settings, StateTable table, Predicate<byte[]> isOurs) {
        this.keyFn = settings.get(Setting.KEY_FN);
        this.writer = new KeyWriter(settings.conversions());
        this.table = table;
        this.isOurs = isOurs;
    }

    /** Throws a {@link Mismatch} if the item has no valid key. */
    KeyState stateOf(Object input) {
        Object key;
        try {
            key = keyFn.applyEx(input);
        } catch (HazelcastSerializationException e) {
            throw Mismatch.unreadable(e);
        } catch (Exception e) {
            throw new Mismatch("the key function threw " + e);
        }
        byte[] bytes = writer.canonical(key);
        KeyState state = table.find(bytes);
        if (state == null) {
            if (!isOurs.test(bytes)) {
                throw new Failure(
                        "an item with the key " + Mismatch.excerpt(key)
                                + " has reached the wrong worker. The key function must give the same key each time, and an item must not change once it is emitted");
            }
            state = new KeyState(bytes, writer.pickle(key));
            table.add(state);
        }
        return state;
    }
}
