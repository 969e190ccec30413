package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.runtime.Share;
import io.jetsnake.internal.runtime.Shares;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * One processor's channel in an updatable, stateless stage. It gives each item to the version whose turn it is, and returns
 * the answers in the order of the items. So a new version starts while the old one finishes, and nothing pauses.
 *
 * <p>A version on probation, as a canary always is, cannot fail the job: its unanswered items go to the one that serves.
 */
@SuppressWarnings("ReferenceEquality")
final class VersionRouter implements WorkerChannel {
    private record Part(Answer answer, long bytes, Line line) {}

    private final RolloutParticipant participant;
    private final Function<Object, byte @Nullable []> keyOf;
    private final List<Line> lines = new ArrayList<>();
    private final Deque<Run> runs = new ArrayDeque<>();
    /** The last run, while it may still grow. */
    private @Nullable Run open;
    /** How much of an item the canary is owed, among those without a key. */
    private double owed;

    private long resultBytes;
    private String version = "";

    VersionRouter(RolloutParticipant participant, Function<Object, byte @Nullable []> keyOf) {
        this.participant = participant;
        this.keyOf = keyOf;
    }

    @Override
    public boolean start() {
        return true;
    }

    @Override
    public boolean offer(Object item) {
        Routing routing = participant.routing();
        Generation canary = routing.canary();
        byte[] key = canary == null ? null : keyOf.apply(item);
        boolean toCanary =
                canary != null && (key == null ? owed + routing.share() >= 1 : positionOf(key) < routing.share());
        Line line = lineTo(toCanary ? requireNonNull(canary) : routing.serving());
        if (line == null || !line.offer(item)) {
            return false;
        }
        if (canary != null && key == null) {
            owed += routing.share() - (toCanary ? 1 : 0);
        }
        if (open == null || open.line != line) {
            open = new Run(line);
            runs.add(open);
            line.shares.add(open);
            line.generation.noteUse();
        }
        return open.items.add(item);
    }

    @Override
    public boolean send(boolean flush) {
        boolean madeRoom = false;
        for (int i = 0; i < lines.size(); i++) {
            madeRoom |= lines.get(i).send(flush);
        }
        return madeRoom;
    }

    @Override
    public @Nullable Answer poll() {
        open = null;
        Routing routing = participant.routing();
        lineTo(routing.serving()); // So that the death of an idle worker is seen.
        boolean progressed = false;
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            Run next = runs.peek();
            progressed |=
                    (line.heldParts == 0 || (next != null && next.line == line && next.parts.isEmpty())) && line.poll();
            if ((line.generation.hasFailed() && line.handOver())
                    || (line.shares.isEmpty() && !routing.has(line.generation))) {
                lines.remove(i--).generation.leave();
            }
        }
        Part part = runs.isEmpty() ? null : runs.element().take();
        if (part == null) {
            return progressed ? Answer.EMPTY : null;
        }
        Shadow shadow = routing.shadow();
        if (shadow != null) {
            shadow.offer(part.answer, part.bytes);
        }
        resultBytes += part.bytes;
        version = part.line.generation.name();
        return part.answer;
    }

    @Override
    public String version() {
        return version;
    }

    @Override
    public long takeResultBytes() {
        long taken = resultBytes;
        resultBytes = 0;
        return taken;
    }

    @Override
    public boolean finish() {
        lines.forEach(line -> line.generation.leave());
        lines.clear();
        return participant.finish();
    }

    /** From 0 to 1, evenly and the same on every member. So a larger share keeps the keys of a smaller one. */
    private static double positionOf(byte[] key) {
        CRC32 checksum = new CRC32();
        checksum.update(key);
        return new SplittableRandom(checksum.getValue()).nextDouble();
    }

    /** Null if the routing is out of date. */
    private @Nullable Line lineTo(Generation generation) {
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).generation == generation) {
                return lines.get(i);
            }
        }
        if (participant.vacated || !generation.enter()) {
            return null;
        }
        lines.add(new Line(generation));
        return lines.get(lines.size() - 1);
    }

    /** This processor's way to one generation. */
    private final class Line {
        final Generation generation;
        final Shares shares = new Shares();
        /** Its answers that wait for their turn. It is asked for more only if the next one is among those to come. */
        int heldParts;

        private final WorkerChannel channel;
        private final WholeItems whole = new WholeItems();

        Line(Generation generation) {
            this.generation = generation;
            this.channel = generation.workers().channels.get(participant.index);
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
                return channel.send(flush
                        || (generation != participant.routing().serving()
                                && generation != participant.routing().canary()));
            } catch (RuntimeException e) {
                return fail(e);
            }
        }

        /** Returns whether anything has come. */
        boolean poll() {
            try {
                Answer polled = generation.hasFailed() ? null : channel.poll();
                Answer answer = polled == null ? Answer.EMPTY : whole.of(polled);
                if (!answer.items().isEmpty()) {
                    if (generation.hasStandIn()) {
                        answer.results().forEach(this::judge);
                        ItemFailure failure = Samples.failureIn(answer.results().get(0));
                        if (failure != null) {
                            generation.doubt(failure.details());
                        }
                    }
                    if (generation.hasFailed()) { // A worker of a Python program says so before it answers.
                        return false;
                    }
                    shares.deliver(answer, channel.takeResultBytes());
                }
                return polled != null;
            } catch (RuntimeException e) {
                return fail(e);
            }
        }

        /** Gives its unanswered items to the version that serves. Returns false if that has to be tried again. */
        boolean handOver() {
            Line standIn = lineTo(participant.routing().serving());
            if (standIn == null || standIn == this) {
                return false;
            }
            for (Share share : shares.all()) {
                Run run = (Run) share;
                run.items = new ArrayList<>(run.items.subList(run.answered, run.items.size()));
                run.answered = 0;

                run.line = standIn;
                standIn.shares.add(run);
            }
            return true;
        }

        /** In a stage with dead letters: an exception may be the item's fault, but these are taken for the code's. */
        private void judge(@Nullable Object result) {
            generation.noteAnswer();
            ItemFailure failure = Samples.failureIn(result);
            if (failure == null) {
                generation.prove();
            } else if (failure.hasCostAWorker()
                    || (failure.kind() == ItemFailure.Kind.INVALID_VALUE && !generation.isProven())) {
                throw new Failure(failure.details());
            }
        }

        private boolean fail(RuntimeException fault) {
            if (!generation.giveUp(Failure.describe(fault))) {
                throw fault;
            }
            return false;
        }
    }

    /** Items that came one after another, and went to one version. */
    private final class Run implements Share {
        final Deque<Part> parts = new ArrayDeque<>(2);
        List<Object> items = new ArrayList<>();
        int answered;
        Line line;

        Run(Line line) {
            this.line = line;
        }

        @Override
        public List<Object> items() {
            return items;
        }

        @Override
        public void deliver(Answer answer, long bytes) {
            parts.add(new Part(answer, bytes, line));
            answered += answer.items().size();
            line.heldParts++;
        }

        /** For the first run. */
        @Nullable
        Part take() {
            Part part = parts.poll();
            if (part != null) {
                part.line.heldParts--;
            }
            if (parts.isEmpty() && answered == items.size()) {
                runs.remove();
            }
            return part;
        }
    }
}
