package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.Answer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Hands one processor its answers in the order of its items, whichever workers or versions have made them. Only that
 * processor's thread polls. Any other may add runs and deliver their answers.
 */
public final class ReorderBuffer<R extends ReorderBuffer.Run> {
    private final Queue<R> runs = new ConcurrentLinkedQueue<>();

    /** Items that came one after another, and went the same way. */
    public static class Run extends Share {
        private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
        private int untaken;

        protected Run(List<Object> items) {
            super(items);
            this.untaken = items.size();
        }

        /** For a run whose answers the polling thread delivers itself. Returns false if it has had them all. */
        public final boolean append(Object item) {
            if (unanswered.isEmpty()) {
                return false;
            }
            untaken++;
            return unanswered.add(item);
        }

        public final boolean holdsAnswers() {
            return !answers.isEmpty();
        }

        @Override
        protected void deliver(Answer answer) {
            answers.add(answer);
        }
    }

    public void add(R run) {
        runs.add(run);
    }

    /** The run whose turn it is. */
    public @Nullable R first() {
        return runs.peek();
    }

    /** Null until the first run has an answer. */
    public @Nullable Answer poll() {
        Run run = runs.peek();
        Answer answer = run == null ? null : run.answers.poll();
        if (run != null && answer != null) {
            run.untaken -= answer.completed();
            if (run.untaken == 0) {
                runs.remove();
            }
        }
        return answer;
    }
}
