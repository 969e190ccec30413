package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Our own messages and records, which are pickles of plain values and have no limit on their size. */
public final class Pickles {
    private Pickles() {}

    public static byte[] of(@Nullable Object plain) {
        return ValueWriter.pickle(plain, Integer.MAX_VALUE, Conversions.DEFAULT);
    }

    public static @Nullable Object read(byte[] pickle) {
        return PickleReader.read(ByteBuffer.wrap(pickle));
    }

    public static Map<?, ?> dict(byte[] pickle) {
        return (Map<?, ?>) requireNonNull(read(pickle));
    }

    public static List<?> list(byte[] pickle) {
        return elements(read(pickle));
    }

    public static List<?> list(ByteBuffer pickle) {
        return elements(PickleReader.read(pickle));
    }

    /** For a part that is known to be a list, though it may have been read as an array. */
    public static List<?> elements(@Nullable Object plain) {
        return requireNonNull(Binder.elementsOf(plain));
    }
}
