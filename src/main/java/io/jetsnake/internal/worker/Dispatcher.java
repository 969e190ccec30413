package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.RecoverableFailure;
import io.jetsnake.internal.codec.BatchWriter;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.wire.ProtocolException;
import java.io.IOException;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The channel to one slot's worker, also across a change of worker. */
public final class Dispatcher implements WorkerChannel {
    private enum State {
        STARTING,
        RUNNING,
        DIAGNOSING,
        /** The worker is closing its handler, to make way for another. */
        RETIRING,
        /** The worker is closing its handler, since all is answered. */
        CLOSING,
        CLOSED
    }

    private final WorkerSlot slot;
    private final StageSettings settings;
    private final Function<Map<?, ?>, BatchWriter> writerFor;
    private final Meter meter;
    private final DeadLetters deadLetters;
    private final AnswerReader results;
    private final CallClock clock;
    private final Retries retries;
    private final InFlight inFlight = new InFlight();
    private final ShortWait shortWait = new ShortWait();
    private final Throttle pauses = new Throttle();

    private State state = State.STARTING;
    private @Nullable Worker worker;
    /** Null until the first worker has said how it wants its batches. */
    private @Nullable Batcher batcher;

    private @Nullable Future<ItemFailure> diagnosis;
    /** The last error of a worker that makes way because it may be broken. */
    private @Nullable String breakage;

    private boolean lostWhileClosing;
    private long resultBytes;

    /** The function tells what Python gets to see of an item. */
    public Dispatcher(WorkerSlot slot, UnaryOperator<Object> payloadOf, Meter meter) {
        this(
                slot,
                meter,
                traits -> new PayloadWriter(slot.settings(), traits, payloadOf),
                deadLetters -> new ResultBinder(slot.settings(), payloadOf, deadLetters));
    }

    /** The writer is made once, from what the first worker says about its handler. */
    public Dispatcher(
            WorkerSlot slot,
            Meter meter,
            Function<Map<?, ?>, BatchWriter> writerFor,
            Function<DeadLetters, AnswerReader> readerFor) {
        this.slot = slot;
        this.settings = slot.settings();
        this.writerFor = writerFor;
        this.meter = meter;
        this.deadLetters = new DeadLetters(slot, meter);
        this.results = readerFor.apply(deadLetters);
        this.clock = new CallClock(settings);
        this.retries = new Retries(settings);
    }

    /** Returns true once the first worker has imported the handler. */
    public boolean start() {
        if (state == State.STARTING) {
            adoptWorker();
        }
        return state == State.RUNNING;
    }

    @Override
    public boolean offer(Object item) {
        return state == State.RUNNING && batcher().offer(item);
    }

    /** While Python is busy only full batches go, so that items which arrive meanwhile merge into one call. */
    @Override
    public boolean send(boolean flush) {
        boolean madeRoom = false;
        while (state == State.RUNNING && writeNewest() && isDue(flush)) {
            Batch batch = batcher().take(worker().shared());
            if (inFlight.isEmpty()) {
                clock.restart();
                shortWait.begin(batcher().sizer.expectedNanos(1, batch.size()));
            }
            inFlight.add(batch);
            madeRoom = true;
        }
        return madeRoom;
    }

    @Override
    public @Nullable Answer poll() {
        deadLetters.warnIfDue(false);
        boolean progressed = !results.isEmpty() || advance();
        if (results.isEmpty()) {
            return progressed ? Answer.EMPTY : null;
        }
        Answer answer = results.take();
        AnswerReader.Redo redo = results.takeRedo();
        if (redo != null) {
            batcher().putBack(redo.items(), redo.suspects());
        }
        if (answer.items().isEmpty()) {
            return answer;
        }
        long bytes = resultBytes;
        resultBytes = 0;
        return answer.with(bytes, null);
    }

    @Override
    public boolean isAboutToAnswer() {
        return !inFlight.isEmpty() && shortWait.lasts();
    }

    @Override
    public boolean finish() {
        if (state == State.RUNNING) {
            deadLetters.warnIfDue(true);
            worker().connection().write(PickleWriter.header(FrameType.STOP, 0));
            clock.restart();
            state = State.CLOSING;
        }
        return state == State.CLOSED && slot.stop().isDone();
    }

    /** Whether another batch could go at once. */
    public boolean hasRoom() {
        return state == State.RUNNING
                && batcher().isEmpty()
                && (inFlight.isEmpty() || inFlight.hasRoom(batcher().sizer));
    }

    /** What the worker has said about its handler. For after the start. */
    public Map<?, ?> traits() {
        return worker().traits();
    }

    /** About how many items make a full batch. For after the start. */
    public int batchSize() {
        return batcher().expectedSize();
    }

    /** How many batches keep the worker busy while Jet's threads are away. For after the start. */
    public int batchesAhead() {
        return InFlight.depthFor(batcher().sizer, batchSize());
    }

    /** The latest worker's. For after the start. */
    public Optional<ProcessHandle> process() {
        return worker().process().child().handle();
    }

    /**
     * Has the selector wake up for what {@link #poll} and {@link #send} are waiting for. Returns false if they wait for
     * something else, such as a new worker.
     */
    public boolean watch(Selector selector) throws IOException {
        if (state != State.RUNNING) {
            return false;
        }
        Batch newest = inFlight.newest();
        return worker().connection().watch(selector, newest != null, newest != null && newest.frame.hasRemaining());
    }

    private boolean isDue(boolean flush) {
        if (batcher().isEmpty() || (results.mayRedo() && !(inFlight.isEmpty() && results.isEmpty()))) {
            return false;
        }
        if (inFlight.isEmpty()) {
            return flush || !batcher().lingers();
        }
        // Reading a long answer takes a while, for which the worker would have nothing to do.
        boolean isAnswering = inFlight.size() == 1
                && inFlight.oldest().answeredCount() > 0
                && !batcher().lingers();
        return (flush || batcher().isFull() || isAnswering) && inFlight.hasRoom(batcher().sizer);
    }

    /** Returns whether all batches in flight are fully written. */
    private boolean writeNewest() {
        Batch newest = inFlight.newest();
        if (newest == null || !newest.frame.hasRemaining()) {
            return true;
        }
        if (worker().connection().write(newest.frame) && inFlight.size() == 1) {
            clock.restart();
        }
        return !newest.frame.hasRemaining();
    }

    /** Returns whether a frame has come. */
    private boolean advance() {
        if (state == State.STARTING) {
            adoptWorker();
        } else if (state == State.DIAGNOSING) {
            if (requireNonNull(diagnosis).isDone()) {
                recover(Deadline.resultOf(diagnosis));
            }
        } else if (state != State.CLOSED) {
            return receive();
        }
        return false;
    }

    private void adoptWorker() {
        Future<Worker> starting = slot.current();
        try {
            if (starting.isDone()) {
                worker = Deadline.resultOf(starting);
                batcher = batcher == null ? new Batcher(settings, writerFor.apply(worker.traits())) : batcher;
                retries.workerStarted();
                state = State.RUNNING;
            }
        } catch (WorkerDied e) {
            retry(Failure.describe(e), 0, false);
        }
    }

    private boolean receive() {
        ItemFailure rejection = inFlight.isEmpty() ? null : inFlight.oldest().rejection();
        if (rejection != null) {
            clock.restart();
            fail(rejection);
            return true;
        }
        WorkerProcess process = worker().process();
        Connection connection = worker().connection();
        // Both are read before the socket, so that an answer which came in time is never overlooked.
        boolean exited = process.hasExited();
        if (state == State.RUNNING && inFlight.isEmpty() && !exited) {
            return false;
        }
        long now = System.nanoTime();
        long receivedBefore = connection.bytesReceived();
        Frame frame = connection.poll();
        if (frame != null || connection.bytesReceived() > receivedBefore) {
            clock.restart();
            if (frame != null) {
                handle(frame);
            }
        } else if (exited || connection.hasEnded()) {
            if (inFlight.isEmpty()) {
                retries.workerDiedIdle();
            }
            String activity = state != State.RUNNING
                    ? "closing " + settings.handlerName()
                    : inFlight.isEmpty() ? "idle" : "running " + describeCall();
            diagnose(slot.explainDeath(process, activity));
        } else {
            watchClock(now, process);
        }
        return frame != null;
    }

    private void watchClock(long now, WorkerProcess process) {
        if (state != State.RUNNING) {
            if (clock.elapsed(now).compareTo(settings.get(Setting.CLEANUP_TIMEOUT)) > 0) {
                throw new Failure("closing " + settings.handlerName() + " did not finish within "
                        + Deadline.describe(settings.get(Setting.CLEANUP_TIMEOUT))
                        + ". Raise the limit with " + settings.nameOf(Setting.CLEANUP_TIMEOUT) + ".");
            }
        } else if (clock.hasTimedOut(now)) {
            String headline = describeCall() + " did not return within the call timeout of "
                    + Deadline.describe(settings.get(Setting.CALL_TIMEOUT)) + ", so its worker was killed.";
            diagnose(slot.inBackground(
                    () -> ItemFailure.of(ItemFailure.Kind.TIMEOUT, headline + process.killAndDescribe())));
        } else if (clock.takeWarning(now)) {
            String headline = describeCall() + " has been running for " + Deadline.describe(clock.elapsed(now))
                    + (settings.has(Setting.CALL_TIMEOUT)
                            ? "."
                            : ". " + settings.nameOf(Setting.CALL_TIMEOUT) + " would end such a call.");
            slot.warnWithStack(headline, process);
        }
    }

    private void handle(Frame frame) {
        switch (frame.type()) {
            case RESULTS -> handleResults(frame);
            case SHARED -> handleResults(worker().shared().resolve(frame));
            case OUTPUTS -> handleOutputs(frame);
            case METRICS -> meter.applyChanges(Pickles.list(frame.payload()));
            case FAILURES -> deadLetters.countOfStep(Pickles.list(frame.payload()));
            case PAUSE -> handlePause(Pickles.list(frame.payload()));
            case RETIRING -> {
                state = state == State.RUNNING ? State.RETIRING : state;
                breakage = frame.payload().hasRemaining() ? String.valueOf(PickleReader.read(frame.payload())) : null;
            }
            case STOP -> {
                if (state == State.CLOSING) {
                    state = State.CLOSED;
                } else if (breakage != null) {
                    slot.warn("an earlier error may have left " + settings.handlerName()
                            + " broken, so a new worker gets its items." + " It has failed with " + breakage);
                    results.dropUnfinished();
                    replaceWorker(
                            Duration.ZERO,
                            inFlight.isEmpty() ? 0 : inFlight.oldest().unansweredCount());
                } else {
                    slot.warn("over its memory limit of "
                            + settings.find(Setting.WORKER_MEMORY_LIMIT).orElse(0L) + " bytes. Starting a new one.");
                    replaceWorker(Duration.ZERO, 0);
                }
            }
            case ERROR -> throw new Failure(String.valueOf(PickleReader.read(frame.payload())));
            default -> throw new ProtocolException("a " + frame.type() + " frame in place of results");
        }
    }

    private void handleResults(Frame frame) {
        long handlerNanos = frame.nextLong();
        long callNanos = frame.nextLong();
        long waitingNanos = frame.nextLong();
        long residentBytes = frame.nextLong();
        if (inFlight.isEmpty()) {
            throw new ProtocolException("results that fit no batch");
        }
        Batch oldest = inFlight.oldest();
        oldest.addCosts(callNanos, 0);
        resultBytes += frame.payload().remaining();
        int items = results.readResults(frame, oldest);
        boolean whole = oldest.unansweredCount() == 0;
        if (whole && oldest.callSize > 0) {
            batcher().sizer.learn(oldest.callSize, oldest.callNanos(), oldest.resultBytes());
        }
        if (whole) {
            removeAnswered();
        }
        meter.answered(items, whole ? 1 : 0, handlerNanos, waitingNanos, residentBytes);
    }

    private void handleOutputs(Frame frame) {
        resultBytes += frame.payload().remaining();
        results.readOutputs(frame, inFlight.oldest());
    }

    private void handlePause(List<?> details) {
        Duration pause = Duration.ofMillis((Long) details.get(0));
        clock.restartAfter(pause);
        meter.callRepeated();
        pauses.count();
        if (pauses.takeTurn(false)) {
            slot.warn(settings.handlerName() + " raised Retry(" + details.get(1) + "), and is called again in "
                    + Deadline.describe(pause) + ". Repeats so far: " + pauses.total());
        }
    }

    private void fail(ItemFailure failure) {
        results.fail(inFlight.oldest(), failure);
        removeAnswered();
    }

    private void removeAnswered() {
        inFlight.removeOldest();
        retries.workerAnswered();
    }

    private void diagnose(Future<ItemFailure> underWay) {
        diagnosis = underWay;
        lostWhileClosing = state != State.RUNNING;
        state = State.DIAGNOSING;
    }

    /** A stage that keeps failures narrows the blame down to one item, which then gets the retries, and then fails. */
    private void recover(ItemFailure loss) {
        if (lostWhileClosing && worker().hasClose()) {
            throw new Failure(loss.details() + "\nThis is not retried, since a new worker has nothing left to flush.");
        }
        boolean isMidItem = !inFlight.isEmpty() && inFlight.oldest().isMidItem();
        if ((!settings.keepsFailures() || inFlight.isEmpty())
                && settings.get(Setting.RECOVERS)
                && (isMidItem || (retries.areAutomatic() && !worker().isReplaceable()))) {
            throw new RecoverableFailure(loss.details());
        }
        if (!settings.keepsFailures() && isMidItem) {
            throw new Failure(
                    loss.details() + "\nThis is not retried, since some of an item's outputs are emitted already.");
        }
        results.dropUnfinished();
        int suspects =
                lostWhileClosing || inFlight.isEmpty() ? 0 : inFlight.oldest().unansweredCount();
        if (!settings.keepsFailures() || suspects == 0 || (suspects == 1 && !retries.areUsedUp(true))) {
            retry(loss.details(), suspects, loss.kind() == ItemFailure.Kind.TIMEOUT);
            return;
        }
        if (suspects == 1) {
            fail(loss);
        }
        warnOfLoss("", loss.details());
        replaceWorker(Duration.ZERO, suspects == 1 ? 0 : suspects);
    }

    private void retry(String report, int suspects, boolean isCostly) {
        Duration pause = retries.workerLost(report, isCostly);
        warnOfLoss(" in " + Deadline.describe(pause), report);
        replaceWorker(pause, suspects);
    }

    private void warnOfLoss(String when, String report) {
        boolean unclosed = state != State.STARTING && worker().hasClose();
        slot.warn("lost" + (unclosed ? " with all that close() would have flushed" : "") + ", starting a new one" + when
                + ": " + report);
    }

    private void replaceWorker(Duration pause, int suspects) {
        if (state != State.STARTING) {
            batcher().putBack(inFlight.takeBack(), suspects);
        }
        slot.replace(pause);
        meter.count(Meter.RESTARTS, 1);
        state = State.STARTING;
    }

    private String describeCall() {
        return ItemCodec.of(settings).describeCall(settings, inFlight.oldest().unansweredCount());
    }

    private Worker worker() {
        return requireNonNull(worker);
    }

    private Batcher batcher() {
        return requireNonNull(batcher);
    }
}
