package io.jetsnake.internal.versions;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.runtime.Backlog;
import io.jetsnake.internal.runtime.Share;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.ItemCodec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The backlog of a shadow: items that the job has answered already, each with that answer. The job only ever adds to it, and
 * what finds no room is skipped. Its counters have a dot in their names, which a handler's cannot.
 */
final class Shadow extends Backlog {
    static final String COMPARED = "shadow.compared";
    static final String DIFFERING = "shadow.differing";
    static final String SKIPPED = "shadow.skipped";

    /** As much as a queue of Jet's holds, unless batches are larger. */
    private static final int MIN_ROOM = 1024;

    private static final long MAX_BYTES = 16 << 20;
    /** Each new worker costs the job's cores an import. */
    private static final int MAX_LOST_WORKERS = 10;

    private static final int MAX_SHOWN_OUTPUTS = 100;

    /** @param expected null for a sample or a question */
    private record Pair(Object item, @Nullable Object expected, long bytes) {}

    /** @param message from {@link ItemCodec#comparison} */
    record Question(Object message) {}

    private final StageSettings settings;
    private final UnaryOperator<Object> payloadOf;
    private final VersionMetrics.Entry metrics;
    private final Consumer<String> giveUp;
    private final Deque<Pair> waiting = new ArrayDeque<>();
    private final AtomicInteger samplesLeft = new AtomicInteger();
    private final AtomicInteger lostWorkers = new AtomicInteger();
    private long bytes;

    Shadow(
            StageSettings settings,
            UnaryOperator<Object> payloadOf,
            VersionMetrics.Entry metrics,
            Consumer<String> giveUp) {
        super(settings);
        this.settings = settings;
        this.payloadOf = payloadOf;
        this.metrics = metrics;
        this.giveUp = giveUp;
    }

    synchronized void offer(Answer answer) {
        int size = answer.items().size();
        long room = bytes > MAX_BYTES ? 0 : Math.max(MIN_ROOM, 2 * appetite()) - waiting.size();
        long each = room <= 0
                ? 1
                : 1 + answer.bytes() / size + sizeOf(answer.items().get(0));
        int taken = (int) Math.max(0, Math.min(Math.min(size, room), 1 + (MAX_BYTES - bytes) / each));
        noteArrival();
        for (int i = 0; i < taken; i++) {
            waiting.add(new Pair(answer.items().get(i), answer.results().get(i), each));
        }
        bytes += each * taken;
        if (taken < size) {
            metrics.registry.count(SKIPPED, (long) size - taken);
        }
        wakeWorker();
    }

    synchronized void warm(List<?> samples) {
        samplesLeft.set(samples.size());
        samples.forEach(sample -> waiting.add(new Pair(sample, null, 0)));
        wakeWorker();
    }

    boolean isWarm() {
        return samplesLeft.get() == 0;
    }

    @Override
    protected int available() {
        return waiting.size();
    }

    @Override
    protected List<Share> next(int most) {
        List<Pair> pairs = Stream.generate(waiting::remove).limit(most).toList();
        pairs.forEach(pair -> bytes -= pair.bytes);
        return List.of(new Pairs(pairs));
    }

    @Override
    protected boolean sendsAhead() {
        return true;
    }

    @Override
    protected boolean isFlushing() {
        return !isWarm();
    }

    @Override
    protected boolean survives(Throwable fault, List<Share> held, boolean last) {
        giveUp.accept(Failure.describe(fault));
        return false;
    }

    private void compare(Pair pair, Object result) {
        if (pair.item instanceof Question) {
            if (result instanceof List<?> texts && Samples.failureIn(result) == null) {
                metrics.differences.add(texts.stream().map(String::valueOf).toList());
            }
            return;
        }
        if (pair.expected == null) {
            Samples.check(result);
            samplesLeft.decrementAndGet();
            return;
        }
        ItemFailure failure = Samples.failureIn(result);
        if (failure != null && failure.hasCostAWorker() && lostWorkers.incrementAndGet() >= MAX_LOST_WORKERS) {
            throw new Failure(MAX_LOST_WORKERS + " items have cost it a worker. The last: " + failure.details());
        }
        if (failure == null ? !isSame(pair.expected, result) : Samples.failureIn(pair.expected) == null) {
            if (metrics.wantsDifference()) {
                note(payloadOf.apply(pair.item), pair.expected, result);
            }
            metrics.registry.count(DIFFERING, 1);
        }
        metrics.registry.count(COMPARED, 1);
    }

    private synchronized void note(Object input, Object expected, Object result) {
        Object found = Samples.failureIn(result) == null ? result : describe(result);
        Object message = ItemCodec.of(settings).comparison(List.of(input, expected, found));
        if (message != null) {
            waiting.addFirst(new Pair(new Question(message), null, 0));
            wakeWorker();
        } else {
            metrics.differences.add(
                    Stream.of(input, expected, result).map(Shadow::describe).toList());
        }
    }

    /** Many result classes have no {@code equals}, or hold arrays, so they are compared as Python would get them. */
    private boolean isSame(Object expected, Object result) {
        try {
            return Objects.deepEquals(expected, result)
                    || (Samples.failureIn(expected) == null && Arrays.equals(pickle(expected), pickle(result)));
        } catch (Mismatch | ConcurrentModificationException e) { // The job may be changing its own result.
            return false;
        }
    }

    private long sizeOf(Object item) {
        try {
            return pickle(payloadOf.apply(item)).length;
        } catch (RuntimeException e) { // It is a dead letter of the job's, for the same reason.
            return 0;
        }
    }

    private byte[] pickle(Object value) {
        return ValueWriter.pickle(value, Integer.MAX_VALUE, settings.conversions());
    }

    private static String describe(Object value) {
        ItemFailure failure = Samples.failureIn(value);
        return failure == null
                ? Mismatch.excerpt(withArraysShown(value))
                : "failed: " + (failure.type() + " " + failure.message()).strip();
    }

    private static Object withArraysShown(Object value) {
        if (value instanceof List<?> outputs) {
            return outputs.stream()
                    .limit(MAX_SHOWN_OUTPUTS)
                    .map(each -> each == null ? "null" : withArraysShown(each))
                    .toList();
        }
        String wrapped = value.getClass().isArray() ? Arrays.deepToString(new Object[] {value}) : null;
        return wrapped == null ? value : wrapped.substring(1, wrapped.length() - 1);
    }

    private final class Pairs extends Share {
        private final List<Pair> pairs;
        private final WholeItems whole = new WholeItems();
        private int answered;

        Pairs(List<Pair> pairs) {
            super(new ArrayList<>(pairs.stream().map(Pair::item).toList()));
            this.pairs = pairs;
        }

        @Override
        protected void deliver(Answer answer) {
            whole.of(answer).results().forEach(result -> compare(pairs.get(answered++), result));
        }
    }
}
