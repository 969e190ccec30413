package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Moves one processor's items to its worker and the answers back, each once and in order, also across a change of
 * worker. One thread calls it again and again; no method waits. A fault that ends the job is a {@link Failure}.
 */
public final class Dispatcher {
    /** Enough to keep Python busy while Jet's thread is parked or runs other processors. */
    private static final int MAX_BATCHES_IN_FLIGHT = 8;

    private static final int MAX_BYTES_IN_FLIGHT = 1 << 20;

    private enum State {
        STARTING,
        RUNNING,
        DIAGNOSING
    }

    private final WorkerSlot slot;
    private final WorkerSpec spec;
    private final Batcher batcher;
    private final CallClock clock;
    private final Retries retries;
    private final Deque<Batch> inFlight = new ArrayDeque<>();
    private long bytesInFlight;
    private State state = State.STARTING;
    private @Nullable Worker worker;
    private @Nullable Future<String> diagnosis;

    /** The function tells what Python gets to see of an item. */
    public Dispatcher(WorkerSlot slot, UnaryOperator<Object> payloadOf) {
        this.slot = slot;
        this.spec = slot.spec();
        this.batcher = new Batcher(spec, payloadOf);
        this.clock = new CallClock(spec);
        this.retries = new Retries(spec.maxRetries());
    }

    /** Returns false if there is no room for the item now. */
    public boolean offer(Object item) {
        return state == State.RUNNING && batcher.offer(item);
    }

    /**
     * Sends what is due, and returns whether that made room. While Python is busy only full batches go, so that
     * items which arrive meanwhile merge into one call.
     *
     * @param flush whether no more items are coming for now
     */
    public boolean send(boolean flush) {
        boolean madeRoom = false;
        while (state == State.RUNNING && writeNewest() && isDue(flush)) {
            if (inFlight.isEmpty()) {
                clock.restart();
            }
            Batch batch = batcher.take();
            inFlight.add(batch);
            bytesInFlight += batch.bytes();
            madeRoom = true;
        }
        return madeRoom;
    }

    /** The next answer, or null if there is none yet. Not calling this is what holds Python back. */
    public @Nullable Answer poll() {
        switch (state) {
            case STARTING -> adoptWorker();
            case DIAGNOSING -> {
                if (requireNonNull(diagnosis).isDone()) {
                    retry(Deadline.resultOf(diagnosis));
                }
            }
            case RUNNING -> {
                return receive();
            }
        }
        return null;
    }

    /** Whether there is a worker that has imported the handler. */
    public boolean isRunning() {
        return state == State.RUNNING;
    }

    /** For when everything is answered. Returns true once the worker is gone; do not poll after the first call. */
    public boolean stopWorker() {
        return slot.stop().isDone();
    }

    private boolean isDue(boolean flush) {
        if (batcher.isEmpty()) {
            return false;
        }
        return inFlight.isEmpty()
                || ((flush || batcher.isFull())
                        && inFlight.size() < MAX_BATCHES_IN_FLIGHT
                        && bytesInFlight < MAX_BYTES_IN_FLIGHT);
    }

    /** Returns whether all batches in flight are fully written. */
    private boolean writeNewest() {
        Batch newest = inFlight.peekLast();
        if (newest == null || !newest.frame().hasRemaining()) {
            return true;
        }
        if (worker().connection().write(newest.frame()) && inFlight.size() == 1) {
            clock.restart();
        }
        return !newest.frame().hasRemaining();
    }

    private void adoptWorker() {
        Future<Worker> starting = slot.current();
        if (!starting.isDone()) {
            return;
        }
        try {
            worker = Deadline.resultOf(starting);
            retries.workerStarted();
            state = State.RUNNING;
        } catch (WorkerDied e) {
            retry(Failure.describe(e));
        }
    }

    private @Nullable Answer receive() {
        WorkerProcess process = worker().process();
        Connection connection = worker().connection();
        // Both are read before the socket, so that an answer which came in time is never overlooked.
        boolean exited = process.hasExited();
        if (inFlight.isEmpty() && !exited) {
            return null;
        }
        long now = System.nanoTime();
        long receivedBefore = connection.bytesReceived();
        Frame frame = connection.poll();
        if (frame != null || connection.bytesReceived() > receivedBefore) {
            clock.restart();
            return frame == null ? null : handle(frame);
        }
        if (exited || connection.hasEnded()) {
            if (inFlight.isEmpty()) {
                retries.workerDiedIdle();
            }
            String activity = inFlight.isEmpty() ? "idle" : "running " + describeCall();
            diagnose(() -> process.explainDeath(activity));
        } else {
            watchClock(now, process);
        }
        return null;
    }

    private void watchClock(long now, WorkerProcess process) {
        if (clock.hasTimedOut(now)) {
            String headline = describeCall() + " did not return within the call timeout of "
                    + Deadline.describe(requireNonNull(spec.callTimeout())) + ", so its worker was killed.";
            diagnose(() -> headline + process.killAndDescribe());
        } else if (clock.takeWarning(now)) {
            String headline = describeCall() + " has been running for " + Deadline.describe(clock.elapsed(now))
                    + (spec.callTimeout() == null ? ". setCallTimeout would end such a call." : ".");
            slot.warn(() -> headline + process.dumpStack());
        }
    }

    private @Nullable Answer handle(Frame frame) {
        switch (frame.type()) {
            case RESULTS -> {
                frame.nextLong();
                frame.nextLong();
                return answer(frame.value());
            }
            case RETIRING -> {
                slot.warn(() -> "over its memory limit of " + spec.memoryLimit() + " bytes. Starting a new one.");
                replaceWorker(Duration.ZERO);
                return null;
            }
            case ERROR -> throw new Failure(String.valueOf(frame.value()));
            default -> throw new ProtocolException("a " + frame.type() + " frame in place of results");
        }
    }

    private Answer answer(@Nullable Object value) {
        Batch oldest = inFlight.peek();
        if (oldest == null || !(value instanceof List<?> results) || results.size() > oldest.unansweredCount()) {
            throw new ProtocolException("results that fit no batch");
        }
        Answer answer = new Answer(oldest.answer(results.size()), results);
        if (oldest.unansweredCount() == 0) {
            bytesInFlight -= inFlight.remove().bytes();
            retries.workerAnswered();
        }
        return answer;
    }

    private void diagnose(Supplier<String> explanation) {
        diagnosis = slot.inBackground(explanation);
        state = State.DIAGNOSING;
    }

    private void retry(String report) {
        Duration pause = retries.workerLost(report);
        slot.warn(() -> "lost, starting a new one in " + Deadline.describe(pause) + ": " + report);
        replaceWorker(pause);
    }

    private void replaceWorker(Duration pause) {
        List<Object> unanswered = new ArrayList<>();
        inFlight.forEach(batch -> unanswered.addAll(batch.unanswered()));
        inFlight.clear();
        bytesInFlight = 0;
        batcher.putBack(unanswered);
        slot.replace(pause);
        state = State.STARTING;
    }

    private String describeCall() {
        int count = inFlight.element().unansweredCount();
        return spec.handlerName() + " on " + count + (count == 1 ? " item" : " items");
    }

    private Worker worker() {
        return requireNonNull(worker);
    }
}
