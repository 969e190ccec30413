package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.runtime.ReorderBuffer;
import io.jetsnake.internal.runtime.Share;
import io.jetsnake.internal.runtime.Shares;
import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.state.StateCheck;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * One processor's channel in an updatable stage. It gives each item to the version whose turn it is, and returns the answers
 * in the order of the items. In a stateless stage, a new version starts while the old one finishes, so nothing pauses. In a
 * stateful one, it starts once the old one has answered all.
 *
 * <p>A version on probation, as a canary always is, cannot fail the job: its unanswered items go to the one that serves.
 */
@SuppressWarnings("ReferenceEquality")
final class VersionRouter implements WorkerChannel {
    /** What a router needs of its {@link Rollout}. */
    interface Owner {
        /** Throws if a generation has a fault that must end the job. */
        Routing routing();

        /** The router has left for good. Returns whether it was the last. */
        boolean vacate();

        /** Whether all have left, and all handlers are closed. */
        boolean isEmptied();
    }

    private final Owner owner;
    private final int processor;
    private final Function<Object, byte @Nullable []> keyOf;
    private final List<Line> lines = new ArrayList<>();
    private final ReorderBuffer<Run> runs = new ReorderBuffer<>();
    private final Queue<StateCheck> checks = new ConcurrentLinkedQueue<>();
    private @Nullable EntryProtocol state;
    private @Nullable Run newest;

    /** How much of an item the canary is owed, among those without a key. */
    private double owed;

    private volatile boolean vacated;
    private boolean wasLast;

    /** The function gives an item's key, or null if it has none. */
    VersionRouter(Owner owner, int processor, Function<Object, byte @Nullable []> keyOf) {
        this.owner = owner;
        this.processor = processor;
        this.keyOf = keyOf;
    }

    /** For before it is used. */
    VersionRouter with(@Nullable EntryProtocol protocol) {
        state = protocol;
        return this;
    }

    /** Has the processor supply the check with its keys. Any thread may call this. */
    void request(StateCheck check) {
        checks.add(check);
        if (vacated) {
            check.end();
        }
    }

    @Override
    public boolean offer(Object item) {
        Routing routing = owner.routing();
        Generation canary = routing.canary();
        byte[] key = canary == null ? null : keyOf.apply(item);
        boolean toCanary =
                canary != null && (key == null ? owed + routing.share() >= 1 : positionOf(key) < routing.share());
        Generation generation = toCanary ? requireNonNull(canary) : routing.serving();
        Line line = lineTo(generation);
        generation.noteUse();
        // A failed version's entries go to the one that serves before any later entry of their keys does.
        if (line == null || (state != null && lines.size() > 1) || !line.offer(item)) {
            return false;
        }
        if (canary != null && key == null) {
            owed += routing.share() - (toCanary ? 1 : 0);
        }
        if (newest == null || newest.line != line || !newest.append(item)) {
            newest = new Run(line, item);
            runs.add(newest);
            line.shares.addSent(newest);
        }
        return true;
    }

    @Override
    public boolean send(boolean flush) {
        if (state != null && !checks.isEmpty()) { // A processor whose output is blocked does not poll.
            state.supply(checks.element());
            checks.removeIf(StateCheck::hasAll);
        }
        boolean madeRoom = false;
        for (int i = 0; i < lines.size(); i++) {
            madeRoom |= lines.get(i).send(flush);
        }
        return madeRoom;
    }

    @Override
    public @Nullable Answer poll() {
        Routing routing = owner.routing();
        lineTo(routing.serving()); // So that the death of an idle worker is seen.
        boolean progressed = false;
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            progressed |= line.isWanted() && line.poll();
            if ((line.generation.hasFailed() && line.handOver())
                    || (line.shares.isEmpty() && !routing.has(line.generation))) {
                lines.remove(i--).generation.leave();
            }
        }
        Answer answer = runs.poll();
        Shadow shadow = routing.shadow();
        if (answer != null && shadow != null) {
            shadow.offer(answer);
        }
        return answer == null && progressed ? Answer.EMPTY : answer;
    }

    /** Only the last to leave waits, until all handlers are closed. */
    @Override
    public boolean finish() {
        if (!vacated) {
            vacated = true;
            leave(line -> true);
            checks.forEach(StateCheck::end);
            wasLast = owner.vacate();
        }
        boolean isDone = !wasLast || owner.isEmptied();
        owner.routing();
        return isDone;
    }

    /** From 0 to 1, evenly and the same on every member. So a larger share keeps the keys of a smaller one. */
    private static double positionOf(byte[] key) {
        CRC32 checksum = new CRC32();
        checksum.update(key);
        return new SplittableRandom(checksum.getValue()).nextDouble();
    }

    /** Null if the routing is out of date, or another version still has keys in hand. */
    private @Nullable Line lineTo(Generation generation) {
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).generation == generation) {
                return lines.get(i);
            }
        }
        if (state != null) {
            leave(line -> line.shares.isEmpty() && !line.generation.hasFailed());
            if (lines.stream().anyMatch(line -> !line.generation.hasFailed())) {
                return null;
            }
        }
        if (vacated || generation.hasFailed() || !generation.enter()) {
            return null;
        }
        lines.add(new Line(generation));
        return lines.get(lines.size() - 1);
    }

    private void leave(Predicate<Line> isDone) {
        List<Line> done = lines.stream().filter(isDone).toList();
        lines.removeAll(done);
        done.forEach(line -> line.generation.leave());
    }

    /** This processor's way to one generation. */
    private final class Line {
        final Generation generation;
        final Shares shares = new Shares();

        /** The one that has had its latest answer. */
        @Nullable
        Run answered;

        private final WorkerChannel channel;
        private final WholeItems whole = new WholeItems();

        Line(Generation generation) {
            this.generation = generation;
            this.channel = generation.workers().channel(processor, state == null ? null : state.writtenBy(generation));
        }

        boolean offer(Object item) {
            try {
                return !shares.hasUnsent() && channel.offer(item);
            } catch (RuntimeException e) {
                return fail(e);
            }
        }

        boolean send(boolean flush) {
            try {
                if (generation.hasFailed()) {
                    return false;
                }
                shares.offerTo(channel);
                Routing routing = owner.routing();
                return channel.send(flush || (generation != routing.serving() && generation != routing.canary()));
            } catch (RuntimeException e) {
                return fail(e);
            }
        }

        /** While its answers wait for their turn, it is asked for more only if the next one is among those to come. */
        boolean isWanted() {
            Run next = runs.first();
            return answered == null
                    || !answered.holdsAnswers()
                    || (next != null && next.line == this && !next.holdsAnswers());
        }

        /** Returns whether anything has come. */
        boolean poll() {
            try {
                Answer polled = generation.hasFailed() ? null : channel.poll();
                Answer answer = polled == null ? Answer.EMPTY : state == null ? judged(whole.of(polled)) : polled;
                if (!answer.items().isEmpty()) {
                    shares.deliver(answer.with(answer.bytes(), generation.name()));
                }
                return polled != null;
            } catch (RuntimeException e) {
                return fail(e);
            }
        }

        /** Gives its unanswered items to the version that serves. Returns false if that has to be tried again. */
        boolean handOver() {
            Line standIn = lineTo(owner.routing().serving());
            if (standIn == null || standIn == this) {
                return false;
            }
            newest = newest != null && newest.line == this ? newest : null; // Only a line's last run may grow.
            for (Share share : shares.all()) {
                ((Run) share).line = standIn;
                standIn.shares.add(share);
            }
            return true;
        }

        /** In a stage with dead letters, an exception may be the item's fault. Other failures are taken for the code's. */
        private Answer judged(Answer answer) {
            if (answer.items().isEmpty() || !generation.hasStandIn()) {
                return answer;
            }
            generation.noteAnswer();
            for (Object result : answer.results()) {
                ItemFailure failure = Samples.failureIn(result);
                if (failure == null) {
                    generation.prove();
                } else if (failure.hasCostAWorker()
                        || (failure.kind() == ItemFailure.Kind.INVALID_VALUE && !generation.isProven())) {
                    throw new Failure(failure.details());
                }
            }
            ItemFailure first = Samples.failureIn(answer.results().get(0));
            if (first != null) {
                generation.doubt(first.details());
            }
            return generation.hasFailed() ? Answer.EMPTY : answer; // A program's worker says so before it answers.
        }

        private boolean fail(RuntimeException fault) {
            if (!generation.giveUp(Failure.describe(fault))) {
                throw fault;
            }
            return false;
        }
    }

    private static final class Run extends ReorderBuffer.Run {
        Line line;

        Run(Line line, Object first) {
            super(new ArrayList<>(List.of(first)));
            this.line = line;
        }

        @Override
        protected void deliver(Answer answer) {
            line.answered = this;
            super.deliver(answer);
        }
    }
}
