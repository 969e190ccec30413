package io.jetsnake.internal.codec;

import io.jetsnake.internal.wire.FrameType;
import java.nio.ByteBuffer;

/** Lets one batch fill while the last is being sent. */
final class TwoBuffers {
    private PickleWriter filling = new PickleWriter();
    private PickleWriter sent = new PickleWriter();

    PickleWriter filling() {
        return filling;
    }

    /** The batch's frame. It stays valid until the batch after the next begins. */
    ByteBuffer finish() {
        PickleWriter finished = filling;
        filling = sent;
        sent = finished;
        return finished.finish(FrameType.BATCH);
    }
}
