package io.jetsnake.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The one message between the vertices of a Python program's job. It is a {@code byte[]}, which Hazelcast moves as it is. Java
 * routes it by its header and never opens its payload, a pickled batch. {@code envelopes.py} is the other half.
 *
 * <p>The header comes last, since Python stops reading at a pickle's end and so needs no copy without it. Numbers are
 * little-endian.
 *
 * <pre>
 * +---------+--------------+-----+-----------+----------------+----------+-----------+------+
 * | payload | key's pickle | key | partition | 3 lengths, i32 | time i64 | kind, u8  |
 * +---------+--------------+-----+-----------+----------------+----------+-----------+------+
 * </pre>
 *
 * A {@link Kind#BATCH} has no header. Its kind is the last byte of every pickle.
 */
public final class Envelope {
    public static final long NO_TIME = Long.MIN_VALUE;

    private static final int FIXED_SIZE = 3 * Integer.BYTES + Long.BYTES + 1;
    private static final int KEY_PICKLE = 0;
    private static final int KEY = 1;
    private static final int PARTITION = 2;
    private static final byte[] NOTHING = {};
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    public enum Kind {
        BATCH('.'),
        /** A batch with a key. */
        KEYED('K'),
        /** A batch with a time, which moves its partition's watermark. It may have a key. */
        TIMED('T'),
        /** A batch with a time and a key, out of its partition's order. A {@link #WATERMARK_REPORT} follows it. */
        UNORDERED('U'),
        /** The partition has reached the time. */
        WATERMARK_REPORT('W'),
        /** At that time on the source's clock, the partition held nothing more. Without a time, it only exists. */
        HEARTBEAT('H'),
        /** A batch of bad or late items. In the place of a time, it has the number of their sink. */
        SIDE_OUTPUT('S'),
        /** One of an update's samples. */
        SAMPLE('E'),
        /** An input and two results, for a shadow's worker to put into words. */
        COMPARISON('C');

        private static final Kind[] BY_CODE = new Kind[128];

        static {
            Arrays.stream(values()).forEach(kind -> BY_CODE[kind.code] = kind);
        }

        private final byte code;

        Kind(char code) {
            this.code = (byte) code;
        }
    }

    private Envelope() {}

    public static byte[] heartbeat(String partition, long clockMillis) {
        return of(Kind.HEARTBEAT, NOTHING, partition.getBytes(UTF_8), clockMillis);
    }

    public static byte[] sample(byte[] pickle) {
        return of(Kind.SAMPLE, pickle, NOTHING, NO_TIME);
    }

    public static byte[] comparison(byte[] pickle) {
        return of(Kind.COMPARISON, pickle, NOTHING, NO_TIME);
    }

    public static Kind kindOf(byte[] envelope) {
        return Kind.BY_CODE[envelope[envelope.length - 1]];
    }

    public static long timeOf(byte[] envelope) {
        return (long) LONG.get(envelope, envelope.length - 1 - Long.BYTES);
    }

    public static String partitionOf(byte[] envelope) {
        int length = lengthOf(envelope, PARTITION);
        return new String(envelope, envelope.length - FIXED_SIZE - length, length, UTF_8);
    }

    /** The key's canonical bytes. */
    public static byte[] keyOf(byte[] envelope) {
        return field(envelope, KEY);
    }

    /** It is empty if Python can read the key from its canonical bytes. */
    public static byte[] keyPickleOf(byte[] envelope) {
        return field(envelope, KEY_PICKLE);
    }

    private static byte[] of(Kind kind, byte[] payload, byte[] partition, long time) {
        return ByteBuffer.allocate(payload.length + partition.length + FIXED_SIZE)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(payload)
                .put(partition)
                .putInt(0)
                .putInt(0)
                .putInt(partition.length)
                .putLong(time)
                .put(kind.code)
                .array();
    }

    private static byte[] field(byte[] envelope, int field) {
        int end = envelope.length - FIXED_SIZE;
        for (int later = PARTITION; later > field; later--) {
            end -= lengthOf(envelope, later);
        }
        int length = lengthOf(envelope, field);
        return length == 0 ? NOTHING : Arrays.copyOfRange(envelope, end - length, end);
    }

    private static int lengthOf(byte[] envelope, int field) {
        return (int) INT.get(envelope, envelope.length - FIXED_SIZE + field * Integer.BYTES);
    }
}
