package io.jetsnake.internal.wire;

import java.nio.ByteBuffer;

/** One received frame. The payload is a view that holds until its decoder is next given bytes. */
public record Frame(FrameType type, ByteBuffer payload) {
    public long nextLong() {
        if (payload.remaining() < Long.BYTES) {
            throw new ProtocolException("a " + type + " frame is too short");
        }
        return payload.getLong();
    }
}
