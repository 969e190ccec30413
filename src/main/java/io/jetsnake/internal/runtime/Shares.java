package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The shares that one {@link WorkerChannel} is working on, oldest first. A batch may have items of several. */
public final class Shares {
    private final Deque<Share> open = new ArrayDeque<>();
    private final Deque<Object> unsent = new ArrayDeque<>();

    public boolean isEmpty() {
        return open.isEmpty();
    }

    public boolean hasUnsent() {
        return !unsent.isEmpty();
    }

    public List<Share> all() {
        return List.copyOf(open);
    }

    Share oldest() {
        return open.element();
    }

    /** The channel has taken its items, and the caller offers any that it gains later. */
    public void addSent(Share share) {
        open.add(share);
    }

    /** Its items are yet to be sent. */
    public void add(Share share) {
        open.add(share);
        unsent.addAll(share.unanswered);
    }

    /** Returns whether the channel has taken any. */
    public boolean offerTo(WorkerChannel channel) {
        int before = unsent.size();
        while (!unsent.isEmpty() && channel.offer(unsent.element())) {
            unsent.remove();
        }
        return unsent.size() < before;
    }

    public void deliver(Answer answer) {
        for (int from = 0; from < answer.items().size(); ) {
            Share share = open.element();
            Answer own = answer.slice(from, Math.min(answer.items().size(), from + share.unanswered.size()));
            share.unanswered.subList(0, own.completed()).clear();
            share.deliver(own);
            if (share.unanswered.isEmpty()) {
                open.remove();
            }
            from += own.items().size();
        }
    }
}
