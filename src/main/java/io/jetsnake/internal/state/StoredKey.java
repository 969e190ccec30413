package io.jetsnake.internal.state;

import org.jspecify.annotations.Nullable;

/**
 * A key and its value in the forms in which Java holds them, for those who read state or bring it from elsewhere.
 *
 * @param pickledKey null if Python can read the key from its canonical bytes
 * @param value null for none, a Long, a BigInteger, a Double or a pickle
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredKey(
        byte[] canonical,
        byte @Nullable [] pickledKey,
        @Nullable Object value) {

    /** From a snapshot's entry. */
    public static StoredKey read(byte[] canonical, byte[] entry) {
        KeyState state = SnapshotFormat.readInto(new StateTable(0, 0), canonical, entry);
        return new StoredKey(canonical, state.pickledKey, state.value);
    }

    /** As a snapshot's entry. */
    public byte[] write() {
        KeyState state = new KeyState(canonical, pickledKey);
        state.value = value;
        return SnapshotFormat.write(state);
    }
}
