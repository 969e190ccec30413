package io.jetsnake.internal.jet;

import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.StreamStage;

/** For processors that give items their timestamps, or take them away, where Jet's public API has no place for that. */
public final class Timestamps {
    private Timestamps() {}

    public static Object wrapped(Object item, long timestamp) {
        return JetInternals.withTimestamp(item, timestamp);
    }

    public static Object unwrapped(Object item) {
        return JetInternals.payloadOf(item);
    }

    /** Tells the next stages not to wait for this processor's watermarks, until it emits again. */
    public static Object idleMessage() {
        return JetInternals.idleMessage();
    }

    /** Has Jet take the stage's outputs for a stream of items that are {@link #wrapped}, or that are not. */
    public static StreamStage<Object> asStream(GeneralStage<?> stage, boolean wrapped) {
        return JetInternals.asStream(stage, wrapped);
    }
}
