package io.jetsnake.internal.state;

import io.jetsnake.internal.Failure;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/** Puts keys into one processor's table before its first item. Each takes the place of the value that its key has. */
final class InitialState {
    private final StateTable table;
    private final Set<Key> seen = new HashSet<>();

    InitialState(StateTable table) {
        this.table = table;
    }

    /** A key without a value is removed, with its timers. Its time to live counts from the first clock that the table sees. */
    void put(StoredKey given, int version) {
        if (!seen.add(new Key(given.canonical()))) {
            String key = new String(given.canonical(), StandardCharsets.UTF_8);
            throw new Failure("its initial state has a key twice, and the order of the two is not known"
                    + (key.charAt(1) == 's' ? ": " + key.substring(key.indexOf(':') + 1) : ""));
        }
        KeyState state = table.find(given.canonical());
        if (state == null) {
            state = new KeyState(given.canonical(), given.pickledKey());
            table.add(state);
        }
        state.lastSeen = Entry.NO_TIME;
        table.update(state, given.value(), version, given.value() == null ? null : state.timers);
        table.settle(state);
    }
}
