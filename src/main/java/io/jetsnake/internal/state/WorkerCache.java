package io.jetsnake.internal.state;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which keys the worker has at hand, each in a numbered slot. Those that were not used lately make room. */
final class WorkerCache {
    /** About what a key costs in Python beside its value. */
    private static final int KEY_WEIGHT = 256;

    private final long maxWeight;
    private final List<@Nullable KeyState> slots = new ArrayList<>();
    private final Deque<Integer> free = new ArrayDeque<>();
    private List<Integer> drops = new ArrayList<>();
    private boolean dropsAll;
    private long weight;
    private int hand;

    WorkerCache(long maxWeight) {
        this.maxWeight = maxWeight;
    }

    /** Gives the keys of a batch their slots. Returns what the worker has to drop and to load first. */
    List<Object> admit(List<KeyState> keys) {
        makeRoom(keys.size());
        List<Object> loads = new ArrayList<>();
        for (KeyState state : keys) {
            state.recentlyUsed = true;
            if (state.slot == KeyState.NO_SLOT) {
                if (free.isEmpty()) {
                    free.add(slots.size());
                    slots.add(null);
                }
                state.slot = free.pop();
                slots.set(state.slot, state);
                weight += KEY_WEIGHT + state.size();
                loads.add(Arrays.asList(
                        state.slot,
                        state.bytes,
                        state.pickledKey,
                        state.value,
                        state.version,
                        state.timers == null ? null : state.timers.pickle()));
            }
        }
        List<Object> changes = List.of(dropsAll, drops, loads);
        dropsAll = false;
        drops = new ArrayList<>();
        return changes;
    }

    void grown(KeyState state, long bytes) {
        weight += state.slot == KeyState.NO_SLOT ? 0 : bytes;
    }

    /** Only for a key that no batch in flight has. */
    void drop(KeyState state) {
        if (state.slot != KeyState.NO_SLOT) {
            weight -= KEY_WEIGHT + state.size();
            slots.set(state.slot, null);
            drops.add(state.slot);
            free.push(state.slot);
            state.slot = KeyState.NO_SLOT;
        }
    }

    /** For when the worker is a new one, or has changes that do not count. */
    void clear() {
        for (KeyState state : slots) {
            if (state != null) {
                state.slot = KeyState.NO_SLOT;
            }
        }
        slots.clear();
        free.clear();
        drops.clear();
        dropsAll = true;
        weight = 0;
    }

    /** The work is bounded, yet frees more slots than a batch can take. */
    private void makeRoom(int batchKeys) {
        for (int steps = Math.min(2 * slots.size(), 4096 + 8 * batchKeys); steps > 0 && weight > maxWeight; steps--) {
            hand = (hand + 1) % slots.size();
            KeyState state = slots.get(hand);
            if (state != null && state.pending == 0) {
                if (!state.recentlyUsed) {
                    drop(state);
                }
                state.recentlyUsed = false;
            }
        }
    }
}
