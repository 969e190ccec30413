package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Saves one processor's keys and clocks, a few at a time, and takes them back. */
public final class Snapshots {
    private static final int MAX_KEYS_PER_CALL = 2048;
    private static final int MAX_BYTES_PER_CALL = 1 << 20;

    /** Each method returns false if there is no room now. */
    public interface Sink {
        /** The state is null for a key that was removed, of which only a sink of changes hears. */
        boolean offerKey(byte[] key, byte @Nullable [] state);

        /** For a sink of changes: whether this snapshot also needs the keys that have not changed. */
        boolean needsAllKeys();

        /** It has had the keys. The processor has so many, which take about so many bytes with their states. */
        void endKeys(long keys, long bytes);

        /** For every processor that restores. */
        boolean offerClocks(long[] clocks);
    }

    private final StateTable table;
    private final boolean hasEventTime;
    private final Predicate<byte[]> isOurs;
    private @Nullable Iterator<KeyState> rest;
    private Iterator<KeyState> removed = Collections.emptyIterator();
    private byte @Nullable [] key;
    private byte @Nullable [] state;
    private long @Nullable [] clocks;
    private SnapshotFormat.@Nullable Clocks restored;

    Snapshots(StateTable table, boolean hasEventTime, Predicate<byte[]> isOurs) {
        this.table = table;
        this.hasEventTime = hasEventTime;
        this.isOurs = isOurs;
    }

    /** From now on, a snapshot gets only the keys that have changed since the last. It is for an empty table, to which so many will be restored. */
    public void saveChangesOnly(long keys) {
        table.expect(keys);
        table.changes = new ChangedKeys();
    }

    public void restoreKey(byte[] canonical, byte[] saved) {
        if (!isOurs.test(canonical)) {
            throw new Failure(
                    "the state of a key has reached another worker than its items will. Remove the partitioning strategy from the members' configuration");
        }
        table.settle(SnapshotFormat.readInto(table, canonical, saved));
    }

    /** For a key of this processor that the next snapshot's changes build on. */
    public void restoreUnchanged(byte[] canonical, byte[] saved) {
        KeyState restoredKey = SnapshotFormat.readInto(table, canonical, saved);
        requireNonNull(table.changes).restored(restoredKey);
        table.settle(restoredKey);
    }

    /** The earliest watermark counts, since the keys may come from any processor. */
    public void restoreClocks(long[] stored) {
        SnapshotFormat.Clocks read = SnapshotFormat.readClocks(stored);
        if (read.hasEventTime() != hasEventTime) {
            throw new Failure(
                    "the snapshot is of a stream " + (hasEventTime ? "without" : "with")
                            + " timestamps, and its timers and times would mean something else in this one. Keep the timestamps as they were, or start the job without its snapshot");
        }
        restored = restored == null
                ? read
                : new SnapshotFormat.Clocks(
                        hasEventTime,
                        Math.min(restored.watermark(), read.watermark()),
                        Math.max(restored.latest(), read.latest()));
    }

    /** For after the clocks and before the last key is restored. The numbers are those of all keys that are. */
    public boolean saveUnchanged(Sink sink, long keys, long bytes) {
        return end(sink, keys, bytes, restoredWatermark(), restoredLatest());
    }

    long restoredWatermark() {
        return restored == null ? Entry.NO_TIME : restored.watermark();
    }

    long restoredLatest() {
        return restored == null ? Entry.NO_TIME : restored.latest();
    }

    boolean save(Sink sink, long watermark, long latest) {
        return (clocks != null || saveKeys(sink))
                && end(sink, table.size(), table.bytes() + table.size() * SnapshotFormat.FIXED_SIZE, watermark, latest);
    }

    private boolean end(Sink sink, long keys, long bytes, long watermark, long latest) {
        if (clocks == null) {
            sink.endKeys(keys, bytes);
            clocks = SnapshotFormat.write(new SnapshotFormat.Clocks(hasEventTime, watermark, latest));
        }
        if (!sink.offerClocks(clocks)) {
            return false;
        }
        clocks = null;
        rest = null;
        return true;
    }

    private boolean saveKeys(Sink sink) {
        rest = rest == null ? begin(sink) : rest;
        for (int keys = 0, bytes = 0; key != null || rest.hasNext() || removed.hasNext(); keys++) {
            if (key == null) {
                if (keys >= MAX_KEYS_PER_CALL || bytes >= MAX_BYTES_PER_CALL) {
                    return false;
                }
                boolean isRemoved = !rest.hasNext();
                KeyState next = isRemoved ? removed.next() : rest.next();
                key = next.bytes;
                state = isRemoved ? null : SnapshotFormat.write(next);
                ChangedKeys.saved(next);
            }
            if (!sink.offerKey(key, state)) {
                return false;
            }
            bytes += state == null ? 0 : state.length;
            key = null;
            state = null;
        }
        removed = Collections.emptyIterator();
        return true;
    }

    private Iterator<KeyState> begin(Sink sink) {
        if (table.changes == null) {
            return table.iterator();
        }
        removed = table.changes.takeRemoved().iterator();
        Iterator<KeyState> changed = table.changes.takeChanged().iterator();
        return sink.needsAllKeys() ? table.iterator() : changed;
    }
}
