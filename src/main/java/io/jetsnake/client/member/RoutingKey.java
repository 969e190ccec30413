package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.wire.Envelope;

/** What Jet partitions an {@link Envelope} by: its source's partition on the way to {@link Watermarks}, and otherwise its key. */
public record RoutingKey() implements FunctionEx<Object, Object> {
    @Override
    public Object applyEx(Object item) {
        byte[] envelope = (byte[]) item;
        return Envelope.kindOf(envelope) == Envelope.Kind.KEYED
                ? Envelope.keyOf(envelope)
                : Envelope.partitionOf(envelope);
    }
}
