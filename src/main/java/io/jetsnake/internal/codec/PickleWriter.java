package io.jetsnake.internal.codec;

import static io.jetsnake.internal.wire.FrameType.HEADER_SIZE;

import io.jetsnake.internal.wire.FrameType;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds one frame whose payload is a pickle, in a buffer that it reuses. */
public final class PickleWriter {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int INITIAL_CAPACITY = 1 << 10;
    private static final int KEPT_CAPACITY = 8 << 20;

    private static final int MEMO_SIZE = 256;

    /** What a string or bytes take beyond their content. */
    static final int COUNTED_OVERHEAD = 1 + Integer.BYTES;

    /** Where Python's memo holds the names and functions that this frame has used. */
    private final Map<Object, Integer> memo = new HashMap<>();

    private @Nullable LongText longText;
    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int size;

    /** A whole frame that holds null, a boolean, an int or long, a string, bytes, or lists and maps of those. */
    public static ByteBuffer frameOf(FrameType type, @Nullable Object value) {
        PickleWriter writer = new PickleWriter();
        writer.begin();
        writer.plain(value);
        return writer.finish(type);
    }

    /** For a payload that is already encoded. */
    public static ByteBuffer header(FrameType type, int payloadSize) {
        return ByteBuffer.allocate(HEADER_SIZE)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(payloadSize)
                .put(type.code())
                .flip();
    }

    /** Starts a frame, overwriting the previous one. */
    public void begin() {
        if (bytes.length > KEPT_CAPACITY) {
            bytes = new byte[INITIAL_CAPACITY];
        }
        memo.clear();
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

    byte[] finishAsPickle() {
        put(Opcodes.STOP);
        return Arrays.copyOfRange(bytes, HEADER_SIZE, size);
    }

    /** Takes back what was written since the size was this. */
    void truncate(int earlierSize) {
        size = earlierSize;
        memo.clear();
    }

    /** Adds values from a writer that was never begun. */
    void append(PickleWriter other) {
        reserve(other.size);
        System.arraycopy(other.bytes, 0, bytes, size, other.size);
        size += other.size;
        memo.clear(); // The other has used the same places.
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

    /** Like {@link #string(String, int)} and faster for long ones, but its size in the frame need not be that in UTF-8. */
    boolean text(String text, int limit) {
        int length = text.length();
        if (length < LongText.MIN_LENGTH || length > limit / 3) {
            // No string is shorter in bytes than in characters, so most are refused without being encoded.
            return length <= limit && string(text, limit) <= limit;
        }
        longText = longText == null ? new LongText() : longText;
        reserve(COUNTED_OVERHEAD + length);
        if (longText.copyAscii(text, bytes, size + COUNTED_OVERHEAD)) {
            endCounted(Opcodes.BINUNICODE, length);
            return true;
        }
        beginCall("builtins", "str");
        reserve(COUNTED_OVERHEAD + LongText.utf16Size(text));
        longText.copyUtf16(text, bytes, size + COUNTED_OVERHEAD);
        endCounted(Opcodes.BINBYTES, LongText.utf16Size(text));
        name("utf-16");
        name("surrogatepass");
        endCall();
        return true;
    }

    void string(String text) {
        string(text, Integer.MAX_VALUE);
    }

    /** A string that is likely to come again, such as a field's name. Python then decodes and hashes it only once. */
    void name(String name) {
        if (!recall(name)) {
            string(name);
            remember(name);
        }
    }

    /** Arguments follow, for a function of {@code from_java.py}. */
    void beginCall(String function) {
        beginCall("jetsnake._codec.from_java", function);
    }

    private void beginCall(String module, String function) {
        Object key = List.of(function); // Unlike any name.
        if (!recall(key)) {
            string(module);
            string(function);
            put(Opcodes.STACK_GLOBAL);
            remember(key);
        }
        beginTuple();
    }

    void endCall() {
        endTuple();
        put(Opcodes.REDUCE);
    }

    void beginTuple() {
        put(Opcodes.MARK);
    }

    void endTuple() {
        put(Opcodes.TUPLE);
    }

    void bytes(byte[] data) {
        counted(Opcodes.BINBYTES, data);
    }

    /** The first so many elements of a primitive array, as an {@code array.array} of this type. */
    void array(String typecode, Object array, int length) {
        beginCall("array");
        name(typecode);
        reserve(COUNTED_OVERHEAD + length * PrimitiveArrays.itemSize(typecode));
        endCounted(Opcodes.BINBYTES, PrimitiveArrays.copy(array, length, bytes, size + COUNTED_OVERHEAD));
        endCall();
    }

    /** Returns where the content of a {@code bytearray} starts. Python reads that from 3.8 on. */
    int beginByteArray() {
        put(Opcodes.BYTEARRAY8);
        reserve(Long.BYTES);
        size += Long.BYTES;
        return size;
    }

    void elementsOf(Object array) {
        reserve((int) PrimitiveArrays.sizeOf(array));
        size += PrimitiveArrays.copy(array, Array.getLength(array), bytes, size);
    }

    void endByteArray(int start) {
        LONG.set(bytes, start - Long.BYTES, (long) size - start);
    }

    void floating(double value) {
        reserve(1 + Long.BYTES);
        bytes[size] = Opcodes.BINFLOAT;
        LONG.set(bytes, size + 1, Long.reverseBytes(Double.doubleToRawLongBits(value)));
        size += 1 + Long.BYTES;
    }

    void integer(BigInteger value) {
        byte[] bigEndian = value.toByteArray();
        byte[] littleEndian = new byte[bigEndian.length];
        for (int i = 0; i < bigEndian.length; i++) {
            littleEndian[i] = bigEndian[bigEndian.length - 1 - i];
        }
        counted(Opcodes.LONG4, littleEndian);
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

    void plain(@Nullable Object value) {
        if (value == null) {
            put(Opcodes.NONE);
        } else if (value instanceof String text) {
            string(text);
        } else if (value instanceof byte[] data) {
            bytes(data);
        } else if (value instanceof Boolean flag) {
            put(flag ? Opcodes.NEWTRUE : Opcodes.NEWFALSE);
        } else if (value instanceof Integer || value instanceof Long) {
            integer(((Number) value).longValue());
        } else if (value instanceof Double number) {
            floating(number);
        } else if (value instanceof BigInteger number) {
            integer(number);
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

    private boolean recall(Object key) {
        Integer place = memo.get(key);
        if (place != null) {
            put(Opcodes.BINGET);
            put(place.byteValue());
        }
        return place != null;
    }

    private void remember(Object key) {
        if (memo.size() < MEMO_SIZE) {
            put(Opcodes.BINPUT);
            put((byte) memo.size());
            memo.put(key, memo.size());
        }
    }

    private void counted(byte opcode, byte[] data) {
        reserve(COUNTED_OVERHEAD + data.length);
        System.arraycopy(data, 0, bytes, size + COUNTED_OVERHEAD, data.length);
        endCounted(opcode, data.length);
    }

    /** For content that is already in its place. */
    private void endCounted(byte opcode, int length) {
        bytes[size] = opcode;
        INT.set(bytes, size + 1, length);
        size += COUNTED_OVERHEAD + length;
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
