package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers changed keys, in any order, for a {@link Run} of one segment. */
public final class KeyChanges {
    private static final int BLOCK_BYTES = 256 << 10;

    private final List<Change> changes = new ArrayList<>();
    private long bytes;

    @SuppressWarnings("ArrayRecordComponent")
    private record Change(byte[] key, byte @Nullable [] state) {}

    /** The state is null for a key that was removed. */
    public void add(byte[] key, byte @Nullable [] state) {
        changes.add(new Change(key, state));
        bytes += Run.ENTRY_HEAD + key.length + (state == null ? 0 : state.length);
    }

    /** Whether it is worth handing to the {@link PartWriter}. */
    public boolean isFull() {
        return bytes >= BLOCK_BYTES;
    }

    void addAll(KeyChanges others) {
        changes.addAll(others.changes);
        bytes += others.bytes;
    }

    long bytes() {
        return bytes;
    }

    ByteBuffer sorted() {
        changes.sort((one, other) -> Arrays.compareUnsigned(one.key, other.key));
        ByteBuffer segment = ByteBuffer.allocate(Math.toIntExact(bytes));
        for (Change change : changes) {
            segment.putInt(change.key.length).put(change.key);
            if (change.state == null) {
                segment.putInt(Run.REMOVED);
            } else {
                segment.putInt(change.state.length).put(change.state);
            }
        }
        return segment.flip();
    }
}
