package io.jetsnake.internal.state;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** All keys of one processor. It is the truth about them: the worker has only copies. */
final class StateTable {
    private static final int MAX_CHECKS_AT_ONCE = 2048;
    private static final int BYTES_AROUND_A_KEY = 200;

    /** A watermark below this only says that its source is no longer idle. */
    private static final long EARLIEST_TIME = Long.MIN_VALUE / 2;

    final TimerQueue timerQueue = new TimerQueue();
    final WorkerCache cache;

    private Map<Key, KeyState> states = new HashMap<>();

    /** A key's place moves only when it is reached, so that an item costs nothing here. */
    private final TreeSet<KeyState> expiring = new TreeSet<>(
            Comparator.<KeyState>comparingLong(state -> state.checkAt).thenComparing(Comparator.naturalOrder()));

    /** In milliseconds; zero for no end. */
    private final long timeToLive;

    /** Null unless the table is saved by its changes. */
    @Nullable
    ChangedKeys changes;

    private long clock = Entry.NO_TIME;
    private long keys;
    private long bytes;

    StateTable(long timeToLive, long cacheSize) {
        this.timeToLive = timeToLive;
        this.cache = new WorkerCache(cacheSize);
    }

    /** For while it is empty. Growing step by step would take a third of a restore's time. */
    void expect(long count) {
        states = new HashMap<>((int) Math.min(Integer.MAX_VALUE, count * 4 / 3 + 1));
    }

    /** Those with a value or a timer. */
    long keys() {
        return keys;
    }

    long bytes() {
        return bytes;
    }

    /** Also those that are empty. */
    long size() {
        return states.size();
    }

    /** An estimate, with the objects that hold each key. */
    long heapBytes() {
        return bytes + (long) states.size() * BYTES_AROUND_A_KEY;
    }

    Iterator<KeyState> iterator() {
        return states.values().iterator();
    }

    KeyState[] toArray() {
        return states.values().toArray(new KeyState[0]);
    }

    @Nullable
    KeyState find(byte[] key) {
        return states.get(new Key(key));
    }

    /** It is empty. Returns false if its key is there already. */
    boolean add(KeyState state) {
        boolean isNew = states.putIfAbsent(state, state) == null;
        if (isNew && changes != null) {
            changes.add(state);
        }
        return isNew;
    }

    void setLastSeen(KeyState state, long time) {
        state.lastSeen = time;
        change(state);
    }

    @SuppressWarnings("ReferenceEquality")
    void update(KeyState state, @Nullable Object value, int version, @Nullable Timers timers) {
        long before = state.size();
        count(state, -1, before);
        state.value = value;
        state.version = version;
        if (timers != state.timers) {
            timerQueue.change(state, timers, state.firing);
        }
        long after = state.size();
        count(state, 1, after);
        cache.grown(state, after - before);
        change(state);
    }

    /** Whether its time to live has passed. Timers may keep it all the same. */
    boolean isExpired(KeyState state, long time) {
        return timeToLive > 0 && state.lastSeen != Entry.NO_TIME && endOfLife(state) <= time;
    }

    /** For a key without pending entries: removes it if nothing keeps it, or notes when to look again. */
    void settle(KeyState state) {
        if (state.timers != null || (timeToLive == 0 && state.value != null)) {
            return;
        }
        if (state.value != null && state.lastSeen == Entry.NO_TIME) { // It is from an initial state.
            if (clock < EARLIEST_TIME) {
                checkAt(state, EARLIEST_TIME);
                return;
            }
            setLastSeen(state, clock);
        }
        // An empty key may still have to tell a later item when it was last seen.
        long end = state.value == null ? state.lastSeen : endOfLife(state);
        if (timeToLive == 0 || end <= clock) {
            checkAt(state, Timers.NEVER);
            cache.drop(state);
            update(state, null, 0, null);
            states.remove(state);
            if (changes != null) {
                changes.remove(state);
            }
        } else if (end < state.checkAt) {
            checkAt(state, end);
        }
    }

    /** Removes some of the keys that have expired by that time. */
    void sweep(long time) {
        clock = time;
        for (int left = MAX_CHECKS_AT_ONCE; left > 0 && hasExpired(); left--) {
            KeyState state = expiring.first();
            checkAt(state, Timers.NEVER);
            if (state.pending == 0) {
                settle(state);
            }
        }
    }

    boolean hasExpired() {
        return !expiring.isEmpty() && expiring.first().checkAt <= clock;
    }

    private void change(KeyState state) {
        if (changes != null) {
            changes.change(state);
        }
    }

    private long endOfLife(KeyState state) {
        return Math.min(state.lastSeen, Timers.NEVER - timeToLive - 2) + timeToLive + 1;
    }

    private void checkAt(KeyState state, long time) {
        if (state.checkAt != Timers.NEVER) {
            expiring.remove(state);
        }
        state.checkAt = time;
        if (time != Timers.NEVER) {
            expiring.add(state);
        }
    }

    private void count(KeyState state, int sign, long size) {
        if (!state.isEmpty()) {
            keys += sign;
            bytes += sign * size;
        }
    }
}
