package io.jetsnake.internal.state;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A key with its value and timers, as they were after the last batch that was answered. There may be many millions. */
final class KeyState extends Key {
    static final int NO_SLOT = -1;
    static final int UNCHANGED = -1;

    /** Null if Python can read the key from its bytes. */
    final byte @Nullable [] pickledKey;

    /** Null, a Long, a BigInteger, a Double or a pickle. */
    @Nullable
    Object value;

    /** The {@code STATE_VERSION} of the handler that wrote the value. */
    int version;

    @Nullable
    Timers timers;

    /** The time from which its time to live counts. */
    long lastSeen = Entry.NO_TIME;

    /** Its place among those that expire, or {@link Timers#NEVER}. */
    long checkAt = Timers.NEVER;

    /** How many of its entries are not yet answered. Meanwhile the worker knows more than we do. */
    int pending;

    /** Whether one of those is a FIRE. */
    boolean firing;

    /** Its place in the worker's cache. */
    int slot = NO_SLOT;

    boolean recentlyUsed;

    /** Its place among the {@link ChangedKeys}. */
    int changeIndex = UNCHANGED;

    /** Whether a checkpoint may have it, and so has to be told if it is removed. */
    boolean isSaved;

    /** Whether the batch that is being written has it, and the one that is being read. */
    boolean writing;

    boolean reading;

    KeyState(byte[] bytes, byte @Nullable [] pickledKey) {
        super(bytes);
        this.pickledKey = pickledKey;
    }

    /** Of what is stored. */
    KeyState copy() {
        KeyState copy = new KeyState(bytes, pickledKey);
        copy.value = value;
        copy.version = version;
        copy.timers = timers;
        return copy;
    }

    boolean isEmpty() {
        return value == null && timers == null;
    }

    /** The bytes of its key, value and timers. */
    long size() {
        long valueSize = value instanceof byte[] pickle
                ? pickle.length
                : value instanceof BigInteger number
                        ? number.bitLength() / Byte.SIZE + 1
                        : value == null ? 0 : Long.BYTES;
        return valueSize
                + bytes.length
                + (pickledKey == null ? 0 : pickledKey.length)
                + (timers == null ? 0 : timers.pickle().length);
    }
}
