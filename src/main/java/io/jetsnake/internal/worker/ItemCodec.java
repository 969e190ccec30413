package io.jetsnake.internal.worker;

import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.codec.BatchWriter;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.Envelope;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a stage's items cross to Python, and what a message can say about them. */
public enum ItemCodec {
    STRINGS {
        @Override
        BatchWriter writer(StageSettings settings, Map<?, ?> traits) {
            return BatchWriter.ofStrings(settings.maxItemSize());
        }
    },

    VALUES,

    /** A Python program's. Java opens no {@link Envelope}, so it can neither count the user's items nor show one. */
    ENVELOPES {
        @Override
        String describeCall(StageSettings settings, int items) {
            // Only with a timeout is each item alone.
            return settings.has(Setting.CALL_TIMEOUT) ? super.describeCall(settings, items) : settings.handlerName();
        }

        @Override
        String describeInput(Object payload) {
            return "the input";
        }

        /** The only results that can fail to fit are a map's entries. */
        @Override
        String describeMisfit(StageSettings settings, Object input, int index, Mismatch mismatch) {
            return "an entry cannot be stored in the map. Convert what does not fit, or choose another format=: "
                    + mismatch.withinEntry().getMessage();
        }

        @Override
        public Object sample(Object value) {
            return Envelope.sample(Pickles.of(value));
        }

        @Override
        public Object comparison(List<Object> parts) {
            return Envelope.comparison(Pickles.of(parts));
        }
    };

    public static ItemCodec of(StageSettings settings) {
        return settings.runsSteps() ? ENVELOPES : settings.takesStrings() ? STRINGS : VALUES;
    }

    /** What the worker is sent for one of an update's samples, which is as the handler is to get it. */
    public Object sample(Object value) {
        return value;
    }

    /** What asks a worker to put an input and two results into words. It is null if Java can do that itself. */
    public @Nullable Object comparison(List<Object> parts) {
        return null;
    }

    /** @param traits what the worker has said about its handler */
    BatchWriter writer(StageSettings settings, Map<?, ?> traits) {
        return Boolean.TRUE.equals(traits.get("wants_stacks"))
                ? BatchWriter.forNumPy(settings.maxItemSize(), settings.conversions())
                : BatchWriter.ofValues(
                        settings.maxItemSize(),
                        Boolean.TRUE.equals(traits.get("wants_columns")),
                        settings.conversions());
    }

    String describeCall(StageSettings settings, int items) {
        return settings.handlerName() + " on " + items + (items == 1 ? " item" : " items");
    }

    String describeInput(Object payload) {
        return payload instanceof HazelcastSerializationException
                ? "the input"
                : "the input " + Mismatch.excerpt(payload);
    }

    String describeMisfit(StageSettings settings, Object input, int index, Mismatch mismatch) {
        return "the result of " + settings.handlerName() + " at index " + index + ", for " + describeInput(input)
                + ", is no " + settings.get(Setting.RESULT_TYPE).getSimpleName() + ": " + mismatch.getMessage();
    }
}
