package io.jetsnake.internal.codec;

import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a batch as a list. */
final class ListWriter implements BatchWriter {
    private final BiConsumer<Object, PickleWriter> itemWriter;
    private final @Nullable String wrapper;
    private final TwoBuffers buffers = new TwoBuffers();
    private boolean open;

    /** @param wrapper a function of {@code from_java.py} to give the list to */
    ListWriter(BiConsumer<Object, PickleWriter> itemWriter, @Nullable String wrapper) {
        this.wrapper = wrapper;
        this.itemWriter = itemWriter;
    }

    @Override
    public boolean add(Object item) {
        PickleWriter out = buffers.filling();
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
        return open ? buffers.filling().size() : 0;
    }

    @Override
    public ByteBuffer finish() {
        PickleWriter out = buffers.filling();
        out.endList();
        if (wrapper != null) {
            out.endCall();
        }
        open = false;
        return buffers.finish();
    }

    @Override
    public void discard() {
        open = false;
    }
}
