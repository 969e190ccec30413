package io.jetsnake.internal.codec;

import io.jetsnake.internal.wire.FrameType;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a batch as a list. It has two buffers, so that one batch fills while the last is being sent. */
final class ListWriter implements BatchWriter {
    private final BiConsumer<Object, PickleWriter> itemWriter;
    private final @Nullable String wrapper;
    private PickleWriter out = new PickleWriter();
    private PickleWriter previous = new PickleWriter();
    private boolean open;

    /** @param wrapper a function of {@code from_java.py} to give the list to */
    ListWriter(BiConsumer<Object, PickleWriter> itemWriter, @Nullable String wrapper) {
        this.wrapper = wrapper;
        this.itemWriter = itemWriter;
    }

    @Override
    public boolean add(Object item) {
        boolean wasOpen = open;
        if (!open) {
            out.begin();
            if (wrapper != null) {
                out.beginCall(wrapper);
            }
            out.beginList();
            open = true;
        }
        int before = out.size();
        try {
            itemWriter.accept(item, out);
            return true;
        } catch (Mismatch e) {
            out.truncate(before);
            open = wasOpen;
            throw e;
        }
    }

    @Override
    public long size() {
        return open ? out.size() : 0;
    }

    @Override
    public ByteBuffer finish() {
        out.endList();
        if (wrapper != null) {
            out.endCall();
        }
        PickleWriter finished = out;
        out = previous;
        previous = finished;
        open = false;
        return finished.finish(FrameType.BATCH);
    }

    @Override
    public void discard() {
        open = false;
    }
}
