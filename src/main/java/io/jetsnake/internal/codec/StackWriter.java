package io.jetsnake.internal.codec;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes large primitive arrays of one type and length as one buffer, which NumPy takes as it is. Other items go to the next writer. */
final class StackWriter implements BatchWriter {
    /** Smaller arrays gain little, and would make a batch for each length. */
    private static final int MIN_BYTES = 16 << 10;

    private final ValueWriter values;
    private final BatchWriter next;
    private final TwoBuffers buffers = new TwoBuffers();
    /** The type of the batch's arrays, if it has any. */
    private @Nullable Class<?> type;

    private int length;
    private int start;

    StackWriter(ValueWriter values, BatchWriter next) {
        this.values = values;
        this.next = next;
    }

    @Override
    public boolean add(Object item) {
        long bytes = values.formOf(item.getClass()) == Form.PRIMITIVES ? PrimitiveArrays.sizeOf(item) : 0;
        if (bytes < MIN_BYTES || bytes > values.maxItemSize() || next.size() > 0) {
            return type == null && next.add(item);
        }
        PickleWriter out = buffers.filling();
        if (type == null) {
            type = item.getClass();
            length = Array.getLength(item);
            out.begin();
            out.beginCall("Stack");
            out.string(PrimitiveArrays.typecodeOf(item));
            out.integer(length);
            start = out.beginByteArray();
        } else if (type != item.getClass() || length != Array.getLength(item)) {
            return false;
        }
        out.elementsOf(item);
        return true;
    }

    @Override
    public long size() {
        return type == null ? next.size() : buffers.filling().size();
    }

    @Override
    public ByteBuffer finish() {
        if (type == null) {
            return next.finish();
        }
        type = null;
        PickleWriter out = buffers.filling();
        out.endByteArray(start);
        out.endCall();
        return buffers.finish();
    }

    @Override
    public void discard() {
        type = null;
        next.discard();
    }
}
