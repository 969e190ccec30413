package io.jetsnake.internal.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key's canonical bytes. It is comparable so that a map stays quick with keys whose hashes collide. */
class Key implements Comparable<Key> {
    final byte[] bytes;
    private final int hash;

    Key(byte[] bytes) {
        this.bytes = bytes;
        int mixed = 0x811c9dc5;
        for (byte each : bytes) {
            mixed = (mixed ^ each) * 0x01000193;
        }
        this.hash = mixed;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Key that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public final int hashCode() {
        return hash;
    }

    @Override
    public final int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }
}
