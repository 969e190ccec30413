package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.AnswerReader;
import io.jetsnake.internal.worker.Batch;
import io.jetsnake.internal.worker.DeadLetters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the answer to a batch of entries, and then makes all of it count at once: the outputs and the new state. Until
 * then the batch can be sent again as if for the first time.
 */
final class EntryReader implements AnswerReader {
    private static final int MAX_BOUND_AT_ONCE = 512;

    private final StateTable table;
    private final OutcomeBinder binder;
    private final DeadLetters deadLetters;
    private final Meter meter;
    private final boolean keepsFailures;
    private final TimerSizer timerSizer;
    private final EntryProtocol.Author author;
    private final IntSupplier stateVersion;
    private final List<AnswerPart> parts = new ArrayList<>();

    /** The keys with an output that does not fit. Their later entries have run on a state that must not be. */
    private final Set<KeyState> spoiled = new HashSet<>();

    private List<Object> entries = List.of();
    private int bound;
    private boolean suspectsATimer;
    private @Nullable Redo redo;

    EntryReader(
            StateTable table,
            OutcomeBinder binder,
            DeadLetters deadLetters,
            Meter meter,
            boolean keepsFailures,
            TimerSizer timers,
            EntryProtocol.Author author,
            IntSupplier stateVersion) {
        this.stateVersion = stateVersion;
        this.timerSizer = timers;
        this.author = author;
        this.table = table;
        this.binder = binder;
        this.deadLetters = deadLetters;
        this.meter = meter;
        this.keepsFailures = keepsFailures;
    }

    @Override
    public void readOutputs(Frame frame, Batch batch) {
        while (frame.payload().hasRemaining()) {
            AnswerPart part = new AnswerPart(frame.payload());
            parts.add(part);
            // State and timers have bounds of their own.
            batch.addCosts(0, part.kind == AnswerPart.Kind.RESULTS ? part.pickleSize : 0);
        }
    }

    @Override
    public int readResults(Frame frame, Batch batch) {
        long timerNanos = frame.nextLong();
        readOutputs(frame, batch);
        begin(batch);
        timerSizer.learn(
                (int) entries.stream()
                        .filter(entry -> ((Entry) entry).kind == Entry.Kind.FIRE)
                        .count(),
                timerNanos,
                parts.stream()
                        .mapToLong(part -> part.kind == AnswerPart.Kind.TIMER_OUTPUTS ? part.pickleSize : 0)
                        .sum());
        for (AnswerPart part : parts) {
            for (int i = 0; i < part.values.size(); i++) {
                if (part.kind == AnswerPart.Kind.RESULTS) {
                    entry(part.index(i)).outcome = part.values.get(i);
                } else if (part.kind == AnswerPart.Kind.TIMER_OUTPUTS) {
                    addFired(entry(part.index(i)), part.due(i), part.values.get(i));
                }
            }
        }
        return 0; // They are counted once they are committed.
    }

    @Override
    public void fail(Batch batch, ItemFailure failure) {
        if (batch.rejection() == null) {
            author.suspect(failure);
        }
        begin(batch);
        Entry entry = entry(0);
        bound = 1;
        Timers timers = entry.state == null ? null : entry.state.timers;
        if (batch.rejection() == null
                && entry.kind != Entry.Kind.SKIP
                && timers != null
                && timers.hasDue(entry.watermark, entry.now)) {
            redo = blameTimer(entry, failure);
        } else if (entry.kind == Entry.Kind.ITEM) {
            entry.outcome = failure;
        } else {
            throw new Failure(failure.details() + "\nNo item or timer was running, so the cause may be a key's state.");
        }
    }

    @Override
    public void dropUnfinished() {
        parts.clear();
    }

    @Override
    public boolean isEmpty() {
        return entries.isEmpty();
    }

    @Override
    public Answer take() {
        for (int end = Math.min(entries.size(), bound + MAX_BOUND_AT_ONCE); bound < end; bound++) {
            bind(entry(bound));
        }
        if (bound < entries.size()) {
            return Answer.EMPTY;
        }
        if (redo == null && !spoiled.isEmpty()) {
            redo = new Redo(entries, suspectsATimer ? entries.size() : 0);
        }
        Answer answer = redo == null ? commit() : Answer.EMPTY;
        parts.clear();
        spoiled.clear();
        entries = List.of();
        return answer;
    }

    @Override
    public boolean mayRedo() {
        return keepsFailures;
    }

    @Override
    public @Nullable Redo takeRedo() {
        if (!isEmpty()) {
            return null;
        }
        Redo taken = redo;
        redo = null;
        return taken;
    }

    private void begin(Batch batch) {
        entries = batch.answer(batch.unanswered().size());
        bound = 0;
        suspectsATimer = false;
    }

    private Entry entry(int index) {
        return (Entry) entries.get(index);
    }

    private static void addFired(Entry entry, long due, @Nullable Object outcome) {
        Object explained = outcome;
        if (entry.kind == Entry.Kind.SKIP && outcome instanceof ItemFailure which) {
            ItemFailure why = requireNonNull(entry.failure);
            explained = new ItemFailure(
                    why.kind(),
                    why.type(),
                    which.message().strip() + " " + why.message(),
                    which.details().strip() + " " + why.details());
        }
        entry.fired = entry.fired == null ? new ArrayList<>(1) : entry.fired;
        entry.fired.add(new Entry.Fired(due, explained));
    }

    private void bind(Entry entry) {
        if (!spoiled.isEmpty() && spoiled.contains(entry.state)) {
            return;
        }
        ItemFailure failure = binder.bindTimers(entry);
        if (failure != null) {
            author.suspect(failure);
            suspectsATimer = true;
            redo = entries.size() == 1 ? blameTimer(entry, failure) : null;
        } else if (entry.kindToSend() == Entry.Kind.PASS) {
            entry.outcome = entry.failure;
        } else if (entry.kind == Entry.Kind.ITEM) {
            failure = binder.bindItem(entry);
            if (failure != null) {
                author.suspect(failure);
            }
            entry.failure = failure;
        }
        if (failure != null) {
            spoiled.add(entry.state());
        }
    }

    /** For an entry that has failed alone, with timers due. They go ahead one at a time, until one fails. */
    private static Redo blameTimer(Entry entry, ItemFailure failure) {
        if (entry.kind != Entry.Kind.STEP) {
            return new Redo(List.of(entry.substitute(Entry.Kind.STEP), entry), 2);
        }
        Entry skip = entry.substitute(Entry.Kind.SKIP);
        skip.failure = failure;
        entry.state().pending--;
        return new Redo(List.of(skip), 0);
    }

    private Answer commit() {
        author.beginWriting();
        int version = stateVersion.getAsInt();
        List<KeyState> keys = new ArrayList<>();
        int items = 0;
        for (Object each : entries) {
            Entry entry = (Entry) each;
            items += entry.kind == Entry.Kind.ITEM ? 1 : 0;
            if (keepsFailures) {
                countFailures(entry);
            }
            KeyState state = entry.state;
            if (state != null) {
                state.pending--;
                if (entry.kind == Entry.Kind.FIRE) {
                    table.timerQueue.change(state, state.timers, false);
                }
                if (!state.reading) {
                    state.reading = true;
                    keys.add(state);
                }
            }
        }
        parts.forEach(part -> apply(part, keys, version));
        for (KeyState state : keys) {
            state.reading = false;
            if (state.pending == 0) {
                table.settle(state);
            }
        }
        meter.count(Meter.ITEMS, items);
        // Each entry holds its own outcome. A substitute's outputs are the first of the entry that it stands in for.
        return new Answer(entries, entries, entry(0).isSubstitute());
    }

    private void apply(AnswerPart part, List<KeyState> keys, int version) {
        if (part.kind != AnswerPart.Kind.VALUES && part.kind != AnswerPart.Kind.TIMERS) {
            return;
        }
        for (int i = 0; i < part.values.size(); i++) {
            KeyState state = keys.get(part.index(i));
            Object value = part.values.get(i);
            if (part.kind == AnswerPart.Kind.TIMERS) {
                table.update(state, state.value, state.version, timersOf((List<?>) requireNonNull(value)));
            } else if (!(value instanceof Boolean)) {
                table.update(state, value, version, state.timers);
            }
        }
    }

    private static @Nullable Timers timersOf(List<?> parts) {
        return parts.get(0) instanceof byte[] pickle
                ? new Timers(pickle, ((Long) parts.get(1)).intValue(), due(parts.get(2)), due(parts.get(3)))
                : null;
    }

    private static long due(@Nullable Object time) {
        return time == null ? Timers.NEVER : (Long) time;
    }

    private void countFailures(Entry entry) {
        if (entry.fired != null) {
            entry.fired.forEach(
                    fired -> deadLetters.count(fired.outcome() instanceof ItemFailure failure ? failure : null));
        }
        if (entry.kind == Entry.Kind.ITEM) {
            deadLetters.count(entry.outcome instanceof ItemFailure failure ? failure : null);
        }
    }
}
