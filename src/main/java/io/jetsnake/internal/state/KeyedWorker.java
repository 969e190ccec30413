package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.PayloadWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The dispatcher of a {@link KeyedOperator}, also across a change of version. The table is the truth about the keys, so the
 * next version's worker only has to wait until the last one's has answered all that it was sent.
 */
@SuppressWarnings("ReferenceEquality")
final class KeyedWorker {
    private final StateTable table;
    private final UnaryOperator<Object> payloadOf;
    /** Entries that a version has failed on before it had changed anything. */
    private final Deque<Entry> again = new ArrayDeque<>();

    private KeyedCode code;
    private KeyedCode wanted;
    private Dispatcher dispatcher;
    private @Nullable EntryWriter writer;
    /** All that a new version was sent, until its first answer counts. Otherwise null. */
    private @Nullable List<Entry> unproven;

    /** The function tells what Python gets to see of an input. */
    KeyedWorker(KeyedCode code, StateTable table, UnaryOperator<Object> payloadOf) {
        this.table = table;
        this.payloadOf = entry -> payloadOf.apply(requireNonNull(((Entry) entry).input));
        this.code = code;
        this.wanted = code;
        this.dispatcher = newDispatcher();
    }

    /** That of the last answer. */
    KeyedCode code() {
        return code;
    }

    /** It takes over between two batches. */
    void follow(KeyedCode next) {
        wanted = next;
    }

    boolean start() {
        return dispatcher.start();
    }

    boolean offer(Entry entry) {
        if (wanted != code || !again.isEmpty()) {
            wanted.noteUse();
            return false;
        }
        if (unproven != null) {
            code.noteUse();
        }
        try {
            return dispatcher.offer(entry) && (unproven == null || unproven.add(entry));
        } catch (RuntimeException e) {
            fallBack(e);
            return false;
        }
    }

    boolean send(boolean flush) {
        try {
            while (!again.isEmpty() && dispatcher.offer(again.element())) {
                again.remove();
            }
            return dispatcher.send(flush || wanted != code);
        } catch (RuntimeException e) {
            fallBack(e);
            return false;
        }
    }

    /** For when the last answer has been emitted. */
    @Nullable
    Answer poll() {
        if (wanted != code && again.isEmpty() && dispatcher.isIdle()) {
            use(wanted);
            unproven = new ArrayList<>();
        }
        if (unproven != null && code.hasFailed()) {
            fallBack(new Failure("the version was withdrawn"));
        }
        try {
            return dispatcher.poll();
        } catch (RuntimeException e) {
            fallBack(e);
            return null;
        }
    }

    boolean isIdle() {
        return dispatcher.isIdle();
    }

    boolean finish() {
        return dispatcher.finish();
    }

    private void fallBack(RuntimeException fault) {
        KeyedCode before = unproven == null ? null : code.giveWay(fault);
        if (unproven == null || before == null) {
            throw fault;
        }
        for (Entry entry : unproven) {
            entry.fired = null;
            entry.outcome = null;
        }
        again.addAll(unproven);
        unproven = null;
        wanted = before;
        use(before);
    }

    private void use(KeyedCode next) {
        if (writer != null) {
            writer.discard();
        }
        writer = null;
        code = next;
        dispatcher = newDispatcher();
    }

    private Dispatcher newDispatcher() {
        StageSettings settings = code.slot().settings();
        TimerSizer timers = new TimerSizer(settings);
        table.cache.clear();
        return new Dispatcher(
                code.slot(),
                code.meter(),
                traits -> {
                    writer = new EntryWriter(
                            new PayloadWriter(settings, traits, payloadOf), table.cache, timers, settings);
                    return writer;
                },
                deadLetters -> new EntryReader(
                        table,
                        new OutcomeBinder(settings, payloadOf),
                        deadLetters,
                        code.meter(),
                        settings.keepsFailures(),
                        timers,
                        new Author()));
    }

    private final class Author implements EntryReader.Author {
        @Override
        public int beginCommit() {
            code.beginWriting();
            unproven = null;
            return ((Long) requireNonNull(dispatcher.traits().get("state_version"))).intValue();
        }

        @Override
        public void suspect(ItemFailure failure) {
            if (unproven != null && code.isOnProbation()) {
                throw new Failure(failure.details());
            }
            unproven = null;
        }
    }
}
