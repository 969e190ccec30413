package io.jetsnake.internal.hazelcast;

import com.hazelcast.jet.impl.JetEvent;
import com.hazelcast.jet.impl.execution.WatermarkCoalescer;
import org.jspecify.annotations.Nullable;

/** Jet's own wrapper around each item of a stream with timestamps, and its message that a source is idle. */
public final class JetEvents {
    private JetEvents() {}

    public static Object payloadOf(Object item) {
        return item instanceof JetEvent<?> event ? event.payload() : item;
    }

    public static boolean hasTimestamp(@Nullable Object item) {
        return item instanceof JetEvent;
    }

    /** Gives a result the timestamp of its input, if that has one. */
    public static Object inPlaceOf(Object item, Object result) {
        return item instanceof JetEvent<?> event ? JetEvent.jetEvent(event.timestamp(), result) : result;
    }

    public static long timestampOf(Object item, long otherwise) {
        return item instanceof JetEvent<?> event ? event.timestamp() : otherwise;
    }

    public static Object withTimestamp(Object payload, long timestamp) {
        return JetEvent.jetEvent(timestamp, payload);
    }

    /** Tells the next stages not to wait for this processor's watermarks, until it emits again. */
    public static Object idleMessage() {
        return WatermarkCoalescer.IDLE_MESSAGE;
    }
}
