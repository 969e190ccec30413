package io.jetsnake.internal.state;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Has a new version's worker load and migrate copies of one processor's keys, while that goes on with the old version.
 * The processor's thread makes the copies a few at a time, and another thread drives the worker.
 */
public final class StateCheck {
    private static final int KEYS_AT_ONCE = 4096;

    private final StateTable copies = new StateTable(0, Long.MAX_VALUE);
    private final WorkerChannel worker;
    private final Queue<KeyState> supplied = new ConcurrentLinkedQueue<>();
    private volatile boolean wantsMore = true;
    private volatile boolean hasAll;
    /** These two are the processor's. */
    private KeyState @Nullable [] originals;

    private int next;
    private final Deque<Entry> unsent = new ArrayDeque<>();

    private int unanswered;

    public StateCheck(Function<EntryProtocol, WorkerChannel> channel) {
        this.worker = channel.apply(new EntryProtocol(copies, UnaryOperator.identity()));
    }

    /** Whether the processor has nothing more to do for it. */
    public boolean hasAll() {
        return hasAll;
    }

    /** No more keys are needed, or none will come. */
    public void end() {
        hasAll = true;
    }

    /** Returns true once all keys have been loaded. Throws a {@link Failure} for one that cannot be. */
    public boolean advance() {
        for (boolean moved = true; moved; ) {
            while (!unsent.isEmpty() && worker.offer(unsent.element())) {
                unsent.remove();
            }
            moved = worker.send(true);
            Answer answer = worker.poll();
            unanswered -= answer == null ? 0 : answer.completed();
            moved |= answer != null;
        }
        if (unanswered > 0) {
            return false;
        }
        boolean last = hasAll;
        copies.cache.clear(); // The table itself stays empty.
        for (KeyState state; (state = supplied.poll()) != null; ) {
            // With no clocks no timer is due, so the entry only loads its key.
            unsent.add(new Entry(Entry.Kind.PASS, state, null, Entry.NO_TIME, Entry.NO_TIME, Entry.NO_TIME));
        }
        unanswered = unsent.size();
        wantsMore = true;
        return last && unsent.isEmpty();
    }

    void takeFrom(StateTable table) {
        if (!wantsMore || hasAll) {
            return;
        }
        wantsMore = false;
        KeyState[] all = originals == null ? table.toArray() : originals;
        originals = all;
        for (int end = Math.min(all.length, next + KEYS_AT_ONCE); next < end; next++) {
            if (!all[next].isEmpty()) {
                supplied.add(all[next].copy());
            }
        }
        if (next == all.length) {
            end();
        }
    }
}
