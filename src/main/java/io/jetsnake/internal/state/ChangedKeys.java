package io.jetsnake.internal.state;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The keys in which a table differs from its last checkpoint. A key that comes and goes between two leaves nothing here. */
final class ChangedKeys {
    private List<KeyState> changed = new ArrayList<>();
    private Set<KeyState> removed = new HashSet<>();

    void add(KeyState state) {
        state.isSaved = !removed.isEmpty() && removed.remove(state);
        change(state);
    }

    void change(KeyState state) {
        if (state.changeIndex == KeyState.UNCHANGED) {
            state.changeIndex = changed.size();
            changed.add(state);
        }
    }

    void remove(KeyState state) {
        unlist(state);
        if (state.isSaved) {
            removed.add(state);
        }
    }

    /** The checkpoint has it as it is. */
    void restored(KeyState state) {
        unlist(state);
        state.isSaved = true;
    }

    /** The caller saves each of them, and tells {@link #saved}, before any key changes again. */
    List<KeyState> takeChanged() {
        List<KeyState> taken = changed;
        changed = new ArrayList<>();
        return taken;
    }

    Set<KeyState> takeRemoved() {
        Set<KeyState> taken = removed;
        removed = new HashSet<>();
        return taken;
    }

    static void saved(KeyState state) {
        state.changeIndex = KeyState.UNCHANGED;
        state.isSaved = true;
    }

    private void unlist(KeyState state) {
        if (state.changeIndex != KeyState.UNCHANGED) {
            KeyState last = changed.remove(changed.size() - 1);
            if (state.changeIndex < changed.size()) {
                changed.set(state.changeIndex, last);
                last.changeIndex = state.changeIndex;
            }
            state.changeIndex = KeyState.UNCHANGED;
        }
    }
}
