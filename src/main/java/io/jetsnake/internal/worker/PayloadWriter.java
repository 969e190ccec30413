package io.jetsnake.internal.worker;

import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.codec.BatchWriter;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.spec.StageSettings;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Writes what Python gets to see of each item, or throws a {@link Rejection}. */
public final class PayloadWriter implements BatchWriter {
    private final ItemCodec codec;
    private final UnaryOperator<Object> payloadOf;
    private final BatchWriter writer;

    /** @param traits what the worker has said about its handler */
    public PayloadWriter(StageSettings settings, Map<?, ?> traits, UnaryOperator<Object> payloadOf) {
        this.codec = ItemCodec.of(settings);
        this.payloadOf = payloadOf;
        this.writer = codec.writer(settings, traits);
    }

    @Override
    public boolean add(Object item) {
        Object payload;
        try {
            payload = payloadOf.apply(item);
        } catch (HazelcastSerializationException e) {
            payload = e; // The input function has read a map's entry, and the writer explains.
        }
        try {
            return writer.add(payload);
        } catch (Mismatch e) {
            throw new Rejection(ItemFailure.of(
                    ItemFailure.Kind.INVALID_INPUT,
                    codec.describeInput(payload) + " cannot cross to Python: " + e.getMessage()));
        }
    }

    @Override
    public long size() {
        return writer.size();
    }

    @Override
    public ByteBuffer finish() {
        return writer.finish();
    }

    @Override
    public void discard() {
        writer.discard();
    }
}
