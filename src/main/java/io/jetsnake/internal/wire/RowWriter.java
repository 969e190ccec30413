package io.jetsnake.internal.wire;

import java.nio.ByteBuffer;
import java.util.function.BiConsumer;

/** Writes a batch as a list. It has two buffers, so that one batch fills while the last is being sent. */
final class RowWriter implements BatchWriter {
    private final BiConsumer<Object, PickleWriter> itemWriter;
    private PickleWriter out = new PickleWriter();
    private PickleWriter previous = new PickleWriter();
    private boolean open;

    RowWriter(BiConsumer<Object, PickleWriter> itemWriter) {
        this.itemWriter = itemWriter;
    }

    @Override
    public boolean add(Object item) {
        boolean wasOpen = open;
        if (!open) {
            out.begin();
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
