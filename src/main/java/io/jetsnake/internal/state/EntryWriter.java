package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.BatchWriter;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.worker.Rejection;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a batch of entries, for {@code keyed.py}. Its payload is, in this order:
 *
 * <ul>
 * <li>16 bytes: the count and the size of the cache's changes, as ints; then whether it has kinds, and timestamps
 * <li>a long for each entry: watermarks, then processing times, then timestamps if it has them
 * <li>an int for each entry: its key's slot; then a byte for each, its kind, unless all are items
 * <li>a pickle of the cache's changes
 * <li>a pickle of the items, if there are any
 * </ul>
 */
final class EntryWriter implements BatchWriter {
    private static final int HEAD_SIZE = 16;
    private static final int ENTRY_SIZE = 3 * Long.BYTES + Integer.BYTES + 1;

    /** The worker loads and returns a batch's state all at once. */
    private static final int MAX_STATE_BYTES = 16 << 20;

    private static final int KEPT_CAPACITY = 1 << 20;

    private final BatchWriter items;
    private final WorkerCache cache;
    private final TimerSizer timers;
    private final boolean hasTimestamps;
    private final boolean keepsFailures;
    private final List<Entry> entries = new ArrayList<>();
    private final List<KeyState> keys = new ArrayList<>();
    private int itemCount;
    private int fires;
    private long stateBytes;
    private ByteBuffer kept = ByteBuffer.allocate(0);

    /** @param items is given the entries that are items */
    EntryWriter(BatchWriter items, WorkerCache cache, TimerSizer timers, StageSettings settings) {
        this.timers = timers;
        this.keepsFailures = settings.keepsFailures();
        this.items = items;
        this.cache = cache;
        this.hasTimestamps = settings.get(Setting.TIME_MODE) == Setting.TimeMode.EVENT;
    }

    @Override
    public boolean add(Object next) {
        Entry entry = (Entry) next;
        if (entry.state == null) {
            throw new Rejection(requireNonNull(entry.failure));
        }
        if (!entries.isEmpty()
                && (stateBytes >= MAX_STATE_BYTES
                        || entry.isSubstitute()
                        || entries.get(0).isSubstitute())) {
            return false;
        }
        if (entry.kindToSend() == Entry.Kind.ITEM && !addItem(entry)) {
            return false;
        }
        if (entry.kind == Entry.Kind.FIRE && fires++ >= timers.count() && !entries.isEmpty()) {
            return false;
        }
        entry.fired = null; // An earlier answer may have come, and not counted.
        entry.outcome = null;
        entries.add(entry);
        KeyState state = entry.state();
        if (!state.writing) {
            state.writing = true;
            keys.add(state);
            stateBytes += state.size();
        }
        return true;
    }

    @Override
    public int others() {
        return entries.size() - itemCount;
    }

    /** An entry counts for half, since its clocks are mostly not read. So a full batch still fits the shared memory. */
    @Override
    public long size() {
        return items.size() + (long) entries.size() * ENTRY_SIZE / 2;
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public ByteBuffer finish() {
        ByteBuffer changes = payloadOf(PickleWriter.frameOf(FrameType.BATCH, cache.admit(keys)));
        ByteBuffer values = itemCount == 0 ? ByteBuffer.allocate(0) : payloadOf(items.finish());
        boolean hasKinds = itemCount < entries.size();
        ByteBuffer out = buffer(
                Math.addExact(HEAD_SIZE + ENTRY_SIZE * entries.size() + changes.remaining(), values.remaining()));
        out.putInt(entries.size())
                .putInt(changes.remaining())
                .put((byte) (hasKinds ? 1 : 0))
                .put((byte) (hasTimestamps ? 1 : 0));
        out.position(FrameType.HEADER_SIZE + HEAD_SIZE);
        for (Entry entry : entries) {
            out.putLong(entry.watermark);
        }
        for (Entry entry : entries) {
            out.putLong(entry.now);
        }
        if (hasTimestamps) {
            for (Entry entry : entries) {
                out.putLong(entry.timestamp);
            }
        }
        for (Entry entry : entries) {
            out.putInt(entry.state().slot);
        }
        if (hasKinds) {
            for (Entry entry : entries) {
                out.put((byte) entry.kindToSend().ordinal());
            }
        }
        out.put(changes).put(values).flip();
        startOver();
        return out.putInt(0, out.limit() - FrameType.HEADER_SIZE).put(Integer.BYTES, FrameType.BATCH.code());
    }

    /** Entries are about to be sent again, so what the worker has made of them must go. */
    @Override
    public void discard() {
        items.discard();
        cache.clear();
        startOver();
    }

    private boolean addItem(Entry entry) {
        try {
            boolean added = items.add(entry);
            itemCount += added ? 1 : 0;
            return added;
        } catch (Rejection e) {
            if (!keepsFailures) {
                throw e;
            }
            entry.failure = e.failure();
            return true;
        }
    }

    private void startOver() {
        for (KeyState state : keys) {
            state.writing = false;
        }
        keys.clear();
        entries.clear();
        itemCount = 0;
        fires = 0;
        stateBytes = 0;
    }

    private ByteBuffer buffer(int payloadSize) {
        int size = FrameType.HEADER_SIZE + payloadSize;
        ByteBuffer buffer =
                size <= kept.capacity() ? kept : ByteBuffer.allocate(size + Math.min(size, KEPT_CAPACITY / 8));
        kept = buffer.capacity() <= KEPT_CAPACITY ? buffer : kept;
        return buffer.clear().order(ByteOrder.LITTLE_ENDIAN).position(FrameType.HEADER_SIZE);
    }

    private static ByteBuffer payloadOf(ByteBuffer frame) {
        return frame.position(FrameType.HEADER_SIZE);
    }
}
