package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.PayloadWriter;
import io.jetsnake.internal.worker.WorkerSlot;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one processor's entries go to a worker, and how the answers change its keys. The table is the truth about those, so
 * another worker can take over as soon as the last has answered all that it was sent, or has had nothing count.
 */
public final class EntryProtocol {
    /** The code whose answers are to change the keys. */
    public interface Author {
        /** A batch has succeeded, and its changes are about to count. This throws if the code has failed elsewhere. */
        default void beginWriting() {}

        /** A lost worker or a result of the wrong type is about to become a dead letter. This throws if the code is to blame. */
        default void suspect(ItemFailure failure) {}
    }

    private final StateTable table;
    private final UnaryOperator<Object> payloadOf;
    private Author author = new Author() {};
    private @Nullable EntryWriter writer;
    private int stateVersion;

    /** The function tells what Python gets to see of an input. */
    EntryProtocol(StateTable table, UnaryOperator<Object> payloadOf) {
        this.table = table;
        this.payloadOf = entry -> payloadOf.apply(requireNonNull(((Entry) entry).input));
    }

    /** For the next worker that is opened, in a stage whose code may change. */
    public EntryProtocol writtenBy(Author next) {
        author = next;
        return this;
    }

    /** The dispatcher that was opened before must not be sent entries any more. */
    public Dispatcher open(WorkerSlot slot, Meter meter) {
        if (writer != null) {
            writer.discard();
        }
        StageSettings settings = slot.settings();
        TimerSizer timers = new TimerSizer(settings);
        Dispatcher dispatcher = new Dispatcher(
                slot,
                meter,
                traits -> {
                    stateVersion = ((Long) requireNonNull(traits.get("state_version"))).intValue();
                    writer = new EntryWriter(
                            new PayloadWriter(settings, traits, payloadOf), table.cache, timers, settings);
                    table.cache.clear();
                    return writer;
                },
                deadLetters -> new EntryReader(
                        table,
                        new OutcomeBinder(settings, payloadOf),
                        deadLetters,
                        meter,
                        settings.keepsFailures(),
                        timers,
                        author,
                        () -> stateVersion));
        dispatcher.start();
        return dispatcher;
    }

    boolean hasWorker() {
        return writer != null;
    }

    int stateVersion() {
        return stateVersion;
    }

    /** Gives the check its next few keys. */
    public void supply(StateCheck check) {
        check.takeFrom(table);
    }
}
