package io.jetsnake.internal.jet;

import io.jetsnake.internal.hazelcast.JetEvents;
import org.jspecify.annotations.Nullable;

/** An item with the canonical bytes of the key that it came from. It passes only between processors of ours on one member. */
public final class KeyedItem {
    final byte[] key;
    final Object value;

    KeyedItem(byte[] key, Object value) {
        this.key = key;
        this.value = value;
    }

    /** What the user's code sees of any item of Jet's. */
    public static Object payloadOf(Object item) {
        Object payload = JetEvents.payloadOf(item);
        return payload instanceof KeyedItem keyed ? keyed.value : payload;
    }

    static byte @Nullable [] carriedKeyOf(Object item) {
        return JetEvents.payloadOf(item) instanceof KeyedItem keyed ? keyed.key : null;
    }
}
