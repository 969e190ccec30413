package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a stateful stage puts into a snapshot. Each key is an entry under its canonical bytes, so Jet moves it as it moves
 * the key's items. The entry's value is a byte array, big-endian:
 *
 * <ul>
 * <li>the format, 1, as a byte; the handler's version as an int; the time when the key was last seen as a long
 * <li>three fields, each an int for its length or -1 and its bytes: the key's pickle, the value, the timers' pickle
 * <li>a byte for the kind of value: 0 none, 1 an integer, 2 a double, 3 a pickle
 * <li>if there are timers, their count as an int, and as longs when the next is due in event and in processing time
 * </ul>
 *
 * <p>Each processor also broadcasts its clocks, as longs: the format, 1 if it has event time, the watermark, the latest timestamp.
 */
final class SnapshotFormat {
    private static final byte FORMAT = 1;
    private static final byte NONE = 0;
    private static final byte INTEGER = 1;
    private static final byte DOUBLE = 2;
    private static final byte PICKLE = 3;
    static final int FIXED_SIZE = 2 + 4 * Integer.BYTES + Long.BYTES;
    private static final int TIMERS_SIZE = Integer.BYTES + 2 * Long.BYTES;

    record Clocks(boolean hasEventTime, long watermark, long latest) {}

    private SnapshotFormat() {}

    static byte[] write(KeyState state) {
        byte kind = state.value == null
                ? NONE
                : state.value instanceof byte[] ? PICKLE : state.value instanceof Double ? DOUBLE : INTEGER;
        byte[] value = bytesOf(state.value);
        Timers timers = state.timers;
        byte[] pickledTimers = timers == null ? null : timers.pickle();
        ByteBuffer out = ByteBuffer.allocate(FIXED_SIZE
                + length(state.pickledKey)
                + length(value)
                + (timers == null ? 0 : length(pickledTimers) + TIMERS_SIZE));
        out.put(FORMAT).putInt(state.version).putLong(state.lastSeen);
        put(out, state.pickledKey);
        put(out, value);
        put(out, pickledTimers);
        out.put(kind);
        if (timers != null) {
            out.putInt(timers.count()).putLong(timers.nextEvent()).putLong(timers.nextProcessing());
        }
        return out.array();
    }

    static KeyState readInto(StateTable table, byte[] key, byte[] entry) {
        ByteBuffer in = ByteBuffer.wrap(entry);
        check(in.get());
        int version = in.getInt();
        long lastSeen = in.getLong();
        KeyState state = new KeyState(key, take(in));
        byte[] bytes = take(in);
        byte[] pickledTimers = take(in);
        Object value = switch (in.get()) {
            case INTEGER -> {
                if (requireNonNull(bytes).length == Long.BYTES) {
                    yield ByteBuffer.wrap(bytes).getLong();
                }
                BigInteger number = new BigInteger(bytes);
                yield number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
            }
            case DOUBLE -> ByteBuffer.wrap(requireNonNull(bytes)).getDouble();
            default -> bytes;
        };
        if (!table.add(state)) {
            throw new Failure("the snapshot has a key twice");
        }
        state.lastSeen = lastSeen;
        table.update(
                state,
                value,
                version,
                pickledTimers == null ? null : new Timers(pickledTimers, in.getInt(), in.getLong(), in.getLong()));
        return state;
    }

    static long[] write(Clocks clocks) {
        return new long[] {FORMAT, clocks.hasEventTime() ? 1 : 0, clocks.watermark(), clocks.latest()};
    }

    static Clocks readClocks(long[] stored) {
        check(stored[0]);
        return new Clocks(stored[1] == 1, stored[2], stored[3]);
    }

    private static void check(long format) {
        if (format != FORMAT) {
            throw new Failure("the snapshot's state has format " + format
                    + ", from a later Jetsnake than the one on this class path. Upgrade that");
        }
    }

    private static byte @Nullable [] bytesOf(@Nullable Object value) {
        if (value instanceof Long number) {
            return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        }
        if (value instanceof Double number) {
            return ByteBuffer.allocate(Long.BYTES).putDouble(number).array();
        }
        return value instanceof BigInteger number ? number.toByteArray() : (byte[]) value;
    }

    private static int length(byte @Nullable [] field) {
        return field == null ? 0 : field.length;
    }

    private static void put(ByteBuffer out, byte @Nullable [] field) {
        if (field == null) {
            out.putInt(-1);
        } else {
            out.putInt(field.length).put(field);
        }
    }

    private static byte @Nullable [] take(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0) {
            return null;
        }
        byte[] field = new byte[length];
        in.get(field);
        return field;
    }
}
