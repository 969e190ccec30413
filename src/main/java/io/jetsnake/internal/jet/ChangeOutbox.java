package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.checkpoint.KeyChanges;
import org.jspecify.annotations.Nullable;

/** Takes the changed keys of one {@link KeyedProcessor} into its member's part of a checkpoint. */
final class ChangeOutbox {
    private final int slot;
    private MemberCheckpoints.@Nullable Attempt attempt;
    private @Nullable KeyChanges changes;

    ChangeOutbox(int slot) {
        this.slot = slot;
    }

    void begin(MemberCheckpoints.Attempt next) {
        attempt = next;
    }

    /** Whether this attempt also needs the keys that have not changed. */
    boolean needsAllKeys() {
        return requireNonNull(attempt).needsAllKeys.test(slot);
    }

    /** The state is null for a key that was removed. Returns false while the disk is behind. */
    boolean offer(byte[] key, byte @Nullable [] state) {
        if (changes == null && !requireNonNull(attempt).part.hasRoom()) {
            return false;
        }
        changes = changes == null ? new KeyChanges() : changes;
        changes.add(key, state);
        if (changes.isFull()) {
            handOver();
        }
        return true;
    }

    /** The processor has offered all, and has so many keys, which take so many bytes with their states. */
    void end(long keys, long bytes) {
        handOver();
        requireNonNull(attempt).part.countKeys(slot, keys, bytes);
    }

    private void handOver() {
        if (changes != null) {
            requireNonNull(attempt).part.add(slot, changes);
            changes = null;
        }
    }
}
