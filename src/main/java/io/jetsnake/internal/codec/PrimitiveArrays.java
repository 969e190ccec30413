package io.jetsnake.internal.codec;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/** Java's primitive arrays as the type code and the bytes of a Python {@code array.array} on the same machine. */
final class PrimitiveArrays {
    private PrimitiveArrays() {}

    static String typecodeOf(Object array) {
        return switch (array.getClass().getComponentType().getName()) {
            case "double" -> "d";
            case "float" -> "f";
            case "long" -> "q";
            case "int" -> "i";
            case "short" -> "h";
            case "char" -> "H";
            default -> "B";
        };
    }

    /** In bytes. */
    static long sizeOf(Object array) {
        return (long) Array.getLength(array) * itemSize(typecodeOf(array));
    }

    /** Copies the first so many elements, and returns how many bytes they take. */
    static int copy(Object array, int length, byte[] target, int offset) {
        ByteBuffer buffer =
                ByteBuffer.wrap(target, offset, target.length - offset).order(ByteOrder.nativeOrder());
        String typecode = typecodeOf(array);
        switch (typecode) {
            case "d" -> buffer.asDoubleBuffer().put((double[]) array, 0, length);
            case "f" -> buffer.asFloatBuffer().put((float[]) array, 0, length);
            case "q" -> buffer.asLongBuffer().put((long[]) array, 0, length);
            case "i" -> buffer.asIntBuffer().put((int[]) array, 0, length);
            case "h" -> buffer.asShortBuffer().put((short[]) array, 0, length);
            case "H" -> buffer.asCharBuffer().put((char[]) array, 0, length);
            default -> {
                for (int i = 0; i < length; i++) {
                    buffer.put((byte) (((boolean[]) array)[i] ? 1 : 0));
                }
            }
        }
        return length * itemSize(typecode);
    }

    static Object fromBuffer(String typecode, byte[] bytes) {
        return fromBuffer(typecode, bytes, 0, bytes.length);
    }

    /** A list of so many arrays of one length. */
    static List<Object> rowsFromBuffer(String typecode, byte[] bytes, int count) {
        List<Object> rows = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            rows.add(fromBuffer(typecode, bytes, row * (bytes.length / count), bytes.length / count));
        }
        return rows;
    }

    private static Object fromBuffer(String typecode, byte[] bytes, int offset, int size) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, size).order(ByteOrder.nativeOrder());
        int length = size / itemSize(typecode);
        return switch (typecode) {
            case "d" ->
                DoubleBuffer.allocate(length).put(buffer.asDoubleBuffer()).array();
            case "f" -> FloatBuffer.allocate(length).put(buffer.asFloatBuffer()).array();
            case "q" -> LongBuffer.allocate(length).put(buffer.asLongBuffer()).array();
            case "i" -> IntBuffer.allocate(length).put(buffer.asIntBuffer()).array();
            case "h" -> ShortBuffer.allocate(length).put(buffer.asShortBuffer()).array();
            default -> throw new IllegalArgumentException("array type " + typecode);
        };
    }

    /** An array that came from Python, with its elements as the {@code Long} or {@code Double} that others come as. */
    static List<Object> asList(Object array) {
        boolean floating = array instanceof double[] || array instanceof float[];
        return new AbstractList<>() {
            @Override
            public Object get(int index) {
                if (array instanceof double[] doubles) {
                    return doubles[index];
                }
                return floating ? (Object) Array.getDouble(array, index) : (Object) Array.getLong(array, index);
            }

            @Override
            public int size() {
                return Array.getLength(array);
            }
        };
    }

    static int itemSize(String typecode) {
        return switch (typecode) {
            case "d", "q" -> 8;
            case "f", "i" -> 4;
            case "h", "H" -> 2;
            default -> 1;
        };
    }
}
