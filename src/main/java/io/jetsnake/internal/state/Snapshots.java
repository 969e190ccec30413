package io.jetsnake.internal.state;

import io.jetsnake.internal.Failure;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Saves one processor's keys and clocks, a few at a time, and takes them back. */
public final class Snapshots {
    private static final int MAX_KEYS_PER_CALL = 2048;
    private static final int MAX_BYTES_PER_CALL = 1 << 20;

    /** Each method returns false if there is no room now. */
    public interface Sink {
        boolean offerKey(byte[] key, byte[] state);

        /** For every processor that restores. */
        boolean offerClocks(long[] clocks);
    }

    private final StateTable table;
    private final boolean hasEventTime;
    private final Predicate<byte[]> isOurs;
    private @Nullable Iterator<KeyState> rest;
    private byte[] key = {};
    private byte @Nullable [] refused;
    private long @Nullable [] clocks;
    private SnapshotFormat.@Nullable Clocks restored;

    Snapshots(StateTable table, boolean hasEventTime, Predicate<byte[]> isOurs) {
        this.table = table;
        this.hasEventTime = hasEventTime;
        this.isOurs = isOurs;
    }

    public void restoreKey(byte[] canonical, byte[] state) {
        if (!isOurs.test(canonical)) {
            throw new Failure(
                    "the state of a key has reached another worker than its items will. Remove the partitioning strategy from the members' configuration");
        }
        table.settle(SnapshotFormat.readInto(table, canonical, state));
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

    long restoredWatermark() {
        return restored == null ? Entry.NO_TIME : restored.watermark();
    }

    long restoredLatest() {
        return restored == null ? Entry.NO_TIME : restored.latest();
    }

    boolean save(Sink sink, long watermark, long latest) {
        rest = rest == null ? table.iterator() : rest;
        for (int keys = 0, bytes = 0; refused != null || rest.hasNext(); keys++) {
            if (refused == null) {
                if (keys >= MAX_KEYS_PER_CALL || bytes >= MAX_BYTES_PER_CALL) {
                    return false;
                }
                KeyState state = rest.next();
                key = state.bytes;
                refused = SnapshotFormat.write(state);
            }
            if (!sink.offerKey(key, refused)) {
                return false;
            }
            bytes += refused.length;
            refused = null;
        }
        clocks = clocks != null
                ? clocks
                : SnapshotFormat.write(new SnapshotFormat.Clocks(hasEventTime, watermark, latest));
        if (!sink.offerClocks(clocks)) {
            return false;
        }
        clocks = null;
        rest = null;
        return true;
    }
}
