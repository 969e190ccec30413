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
    /** Of the oldest. */
    private int answered;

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

    /** The items that it has now are yet to be sent. The caller offers any that it gains later. */
    public void add(Share share) {
        open.add(share);
        unsent.addAll(share.items());
    }

    /** Returns whether the channel has taken any. */
    public boolean offerTo(WorkerChannel channel) {
        int before = unsent.size();
        while (!unsent.isEmpty() && channel.offer(unsent.element())) {
            unsent.remove();
        }
        return unsent.size() < before;
    }

    public void deliver(Answer answer, long bytes) {
        int size = answer.items().size();
        for (int from = 0; from < size; ) {
            Share share = open.element();
            int to = Math.min(size, from + share.items().size() - answered);
            boolean unfinished = answer.unfinished() && to == size;
            share.deliver(
                    new Answer(
                            answer.items().subList(from, to), answer.results().subList(from, to), unfinished),
                    bytes * (to - from) / size);
            answered += to - from - (unfinished ? 1 : 0);
            if (answered == share.items().size()) {
                open.remove();
                answered = 0;
            }
            from = to;
        }
    }
}
