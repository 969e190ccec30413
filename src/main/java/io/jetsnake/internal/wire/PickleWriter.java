package io.jetsnake.internal.wire;

import static io.jetsnake.internal.wire.FrameType.HEADER_SIZE;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one frame whose payload is a pickle, in a buffer that it reuses. */
public final class PickleWriter {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int INITIAL_CAPACITY = 1 << 10;
    private static final int KEPT_CAPACITY = 8 << 20;

    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int size;

    /** A whole frame that holds null, a boolean, an int or long, a string, or lists and maps of those. */
    public static ByteBuffer frameOf(FrameType type, @Nullable Object value) {
        PickleWriter writer = new PickleWriter();
        writer.begin();
        writer.plain(value);
        return writer.finish(type);
    }

    /** Starts a frame, overwriting the previous one. */
    public void begin() {
        if (bytes.length > KEPT_CAPACITY) {
            bytes = new byte[INITIAL_CAPACITY];
        }
        size = HEADER_SIZE;
        put(Opcodes.PROTO);
        put((byte) 4);
    }

    /** The frame, as a view that holds until the next {@link #begin()}. */
    public ByteBuffer finish(FrameType type) {
        put(Opcodes.STOP);
        INT.set(bytes, 0, size - HEADER_SIZE);
        bytes[Integer.BYTES] = type.code();
        return ByteBuffer.wrap(bytes, 0, size);
    }

    public int size() {
        return size;
    }

    public void beginList() {
        put(Opcodes.EMPTY_LIST);
        put(Opcodes.MARK);
    }

    public void endList() {
        put(Opcodes.APPENDS);
    }

    /** Keys and values follow in turn. */
    public void beginDict() {
        put(Opcodes.EMPTY_DICT);
        put(Opcodes.MARK);
    }

    public void endDict() {
        put(Opcodes.SETITEMS);
    }

    /** Returns the string's size in UTF-8. If that is over the limit, nothing is written. */
    public int string(String text, int limit) {
        byte[] utf8 = Utf8.encode(text);
        if (utf8.length <= limit) {
            counted(Opcodes.BINUNICODE, utf8);
        }
        return utf8.length;
    }

    void integer(long value) {
        reserve(2 + Long.BYTES);
        if (value == (int) value) {
            bytes[size] = Opcodes.BININT;
            INT.set(bytes, size + 1, (int) value);
            size += 1 + Integer.BYTES;
        } else {
            bytes[size] = Opcodes.LONG1;
            bytes[size + 1] = Long.BYTES;
            LONG.set(bytes, size + 2, value);
            size += 2 + Long.BYTES;
        }
    }

    private void plain(@Nullable Object value) {
        if (value == null) {
            put(Opcodes.NONE);
        } else if (value instanceof String text) {
            string(text, Integer.MAX_VALUE);
        } else if (value instanceof Boolean flag) {
            put(flag ? Opcodes.NEWTRUE : Opcodes.NEWFALSE);
        } else if (value instanceof Integer || value instanceof Long) {
            integer(((Number) value).longValue());
        } else if (value instanceof List<?> list) {
            beginList();
            list.forEach(this::plain);
            endList();
        } else {
            beginDict();
            ((Map<?, ?>) value).forEach((key, element) -> {
                plain(key);
                plain(element);
            });
            endDict();
        }
    }

    private void counted(byte opcode, byte[] data) {
        reserve(1 + Integer.BYTES + data.length);
        bytes[size] = opcode;
        INT.set(bytes, size + 1, data.length);
        System.arraycopy(data, 0, bytes, size + 1 + Integer.BYTES, data.length);
        size += 1 + Integer.BYTES + data.length;
    }

    private void put(byte value) {
        reserve(1);
        bytes[size++] = value;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            // The slack keeps the few bytes that follow a huge item from doubling the buffer.
            long wanted = Math.max((long) size + more + INITIAL_CAPACITY, 2L * bytes.length);
            bytes = Arrays.copyOf(bytes, (int) Math.min(wanted, Integer.MAX_VALUE - 8));
        }
    }
}
