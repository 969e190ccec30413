package io.jetsnake.internal.wire;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One received frame. The payload is a view that holds until its decoder is next given bytes. */
public record Frame(FrameType type, ByteBuffer payload) {
    /** Reads the rest of the payload as one pickled value. */
    public @Nullable Object value() {
        return PickleReader.read(payload);
    }

    public long nextLong() {
        if (payload.remaining() < Long.BYTES) {
            throw new ProtocolException("a " + type + " frame is too short");
        }
        return payload.getLong();
    }
}
