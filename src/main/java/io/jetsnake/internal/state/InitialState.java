package io.jetsnake.internal.state;

import io.jetsnake.internal.Failure;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Puts keys into one processor's table before its first item. Each takes the place of the value that its key has. */
final class InitialState {
    private static final Pattern NUMBER_AS_TEXT = Pattern.compile(".s\\d+:-?\\d+(\\.\\d+)?");

    private final StateTable table;
    private final Set<Key> seen = new HashSet<>();
    private final Set<Form> forms = EnumSet.noneOf(Form.class);

    private enum Form {
        NUMBER,
        NUMBER_AS_TEXT,
        OTHER
    }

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
        forms.add(formOf(given.canonical()));
        KeyState state = table.find(given.canonical());
        if (state == null) {
            state = new KeyState(given.canonical(), given.pickledKey());
            table.add(state);
        }
        table.setLastSeen(state, Entry.NO_TIME);
        table.update(state, given.value(), version, given.value() == null ? null : state.timers);
        table.settle(state);
    }

    void end() {
        seen.clear();
    }

    /** Keys from a file are text unless they are converted, and then no item would ever find their state. */
    void checkFirstKey(byte[] canonical) {
        Form own = formOf(canonical);
        if (own != Form.OTHER && forms.equals(Set.of(own == Form.NUMBER ? Form.NUMBER_AS_TEXT : Form.NUMBER))) {
            throw new Failure("the keys of its " + (own == Form.NUMBER ? "items" : "initial state")
                    + " are numbers, but those of its " + (own == Form.NUMBER ? "initial state" : "items")
                    + " are text, such as '7', so they cannot match. Convert one side, and start the job fresh");
        }
    }

    private static Form formOf(byte[] canonical) {
        String key = new String(canonical, StandardCharsets.ISO_8859_1);
        return key.charAt(1) == 'n'
                ? Form.NUMBER
                : NUMBER_AS_TEXT.matcher(key).matches() ? Form.NUMBER_AS_TEXT : Form.OTHER;
    }
}
