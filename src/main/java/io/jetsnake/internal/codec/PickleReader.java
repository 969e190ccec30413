package io.jetsnake.internal.codec;

import io.jetsnake.internal.wire.ProtocolException;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Reads the pickles that our Python side writes. It builds only the types named here, whatever the bytes say. */
public final class PickleReader {
    /** A value takes two bytes in a pickle and up to a hundred in the heap, so the limit on bytes does not protect that. */
    private static final long MAX_VALUES = Runtime.getRuntime().maxMemory() / 128;

    private final ByteBuffer in;
    private final Deque<Integer> marks = new ArrayDeque<>();
    private final List<@Nullable Object> stack = new ArrayList<>();

    private long values;

    private PickleReader(ByteBuffer in) {
        this.in = in.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Integers come back as {@code Long}, or as {@code BigInteger} where they must; tuples and sets as lists. Too many values are a {@link Mismatch}. */
    public static @Nullable Object read(ByteBuffer in) {
        try {
            return new PickleReader(in).run();
        } catch (BufferUnderflowException
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | NoSuchElementException
                | UnsupportedOperationException
                | ClassCastException e) {
            throw new ProtocolException("a damaged pickle (" + e + ")");
        }
    }

    /** A run of short strings is the common case, and is read without the buffer's own bookkeeping. */
    @SuppressWarnings("ByteBufferBackingArray")
    private void readStrings() {
        byte[] bytes = in.array();
        int offset = in.arrayOffset();
        int end = offset + in.limit();
        int position = offset + in.position();
        while (position + 2 <= end && bytes[position] == Opcodes.SHORT_BINUNICODE) {
            int length = Byte.toUnsignedInt(bytes[position + 1]);
            if (position + 2 + length > end) {
                break;
            }
            stack.add(Utf8.decode(bytes, position + 2, length));
            position += 2 + length;
            count();
        }
        in.position(position - offset);
    }

    private @Nullable Object run() {
        while (true) {
            byte opcode = in.get();
            count();
            switch (opcode) {
                case Opcodes.SHORT_BINUNICODE -> {
                    stack.add(string(Byte.toUnsignedInt(in.get())));
                    readStrings();
                }
                case Opcodes.BINUNICODE -> stack.add(string(in.getInt()));
                case Opcodes.STOP -> {
                    return pop();
                }
                default -> step(opcode);
            }
        }
    }

    private void count() {
        if (++values > MAX_VALUES) {
            throw new Mismatch(
                    "it holds more than " + MAX_VALUES + " values, which is the limit for this member's heap. "
                            + "Return numbers as a NumPy array, or the values one by one from a flatMap stage");
        }
    }

    private void step(byte opcode) {
        switch (opcode) {
            case Opcodes.PROTO -> skip(1);
            case Opcodes.FRAME -> skip(Long.BYTES);
            case Opcodes.MARK -> marks.push(stack.size());
            case Opcodes.NONE -> stack.add(null);
            case Opcodes.NEWTRUE -> stack.add(true);
            case Opcodes.NEWFALSE -> stack.add(false);
            case Opcodes.BININT1 -> stack.add(Byte.toUnsignedLong(in.get()));
            case Opcodes.BININT2 -> stack.add(Short.toUnsignedLong(in.getShort()));
            case Opcodes.BININT -> stack.add((long) in.getInt());
            case Opcodes.LONG1 -> stack.add(integer(Byte.toUnsignedInt(in.get())));
            case Opcodes.SHORT_BINBYTES -> stack.add(bytes(Byte.toUnsignedInt(in.get())));
            case Opcodes.BINBYTES -> stack.add(bytes(in.getInt()));
            case Opcodes.EMPTY_LIST, Opcodes.EMPTY_TUPLE, Opcodes.EMPTY_SET -> stack.add(new ArrayList<>());
            case Opcodes.APPEND -> appendFrom(stack.size() - 1);
            case Opcodes.APPENDS, Opcodes.ADDITEMS -> appendFrom(marks.pop());
            case Opcodes.EMPTY_DICT -> stack.add(new LinkedHashMap<>());
            case Opcodes.SETITEM -> putFrom(stack.size() - 2);
            case Opcodes.SETITEMS -> putFrom(marks.pop());
            case Opcodes.LONG4 -> stack.add(integer(in.getInt()));
            case Opcodes.BINFLOAT -> stack.add(Double.longBitsToDouble(Long.reverseBytes(in.getLong())));
            case Opcodes.TUPLE1, Opcodes.TUPLE2, Opcodes.TUPLE3 ->
                collectFrom(stack.size() - 1 - (opcode - Opcodes.TUPLE1));
            case Opcodes.TUPLE, Opcodes.FROZENSET -> collectFrom(marks.pop());
            case Opcodes.STACK_GLOBAL -> {
                String name = String.valueOf(pop());
                stack.add(new TaggedValues.Unsupported(TaggedValues.describeGlobal(String.valueOf(pop()), name)));
            }
            case Opcodes.REDUCE -> {
                List<?> arguments = containerBelow(stack.size());
                pop();
                TaggedValues.Unsupported function = containerBelow(stack.size());
                stack.set(stack.size() - 1, TaggedValues.call(function, arguments));
            }
            default -> throw new ProtocolException("unexpected pickle opcode 0x%02x".formatted(opcode));
        }
    }

    private void collectFrom(int mark) {
        stack.add(mark, new ArrayList<>());
        appendFrom(mark + 1);
    }

    private void appendFrom(int mark) {
        List<@Nullable Object> list = containerBelow(mark);
        List<@Nullable Object> elements = stack.subList(mark, stack.size());
        list.addAll(elements);
        elements.clear();
    }

    private void putFrom(int mark) {
        Map<@Nullable Object, @Nullable Object> map = containerBelow(mark);
        for (int i = mark; i < stack.size(); i += 2) {
            map.put(stack.get(i), stack.get(i + 1));
        }
        stack.subList(mark, stack.size()).clear();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <T> T containerBelow(int mark) {
        Object container = stack.get(mark - 1);
        if (container == null) {
            throw new IllegalArgumentException("None is not a container");
        }
        return (T) container;
    }

    private @Nullable Object pop() {
        return stack.remove(stack.size() - 1);
    }

    private Object integer(int length) {
        byte[] littleEndian = bytes(length);
        byte[] bigEndian = new byte[length];
        for (int i = 0; i < length; i++) {
            bigEndian[i] = littleEndian[length - 1 - i];
        }
        BigInteger value = length == 0 ? BigInteger.ZERO : new BigInteger(bigEndian);
        return value.bitLength() < Long.SIZE ? (Object) value.longValue() : value;
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private String string(int length) {
        return Utf8.decode(in.array(), skip(length), length);
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private byte[] bytes(int length) {
        int from = skip(length);
        return Arrays.copyOfRange(in.array(), from, from + length);
    }

    /** Returns where the skipped bytes start in the backing array. */
    private int skip(int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        int position = in.position();
        in.position(position + length);
        return in.arrayOffset() + position;
    }
}
