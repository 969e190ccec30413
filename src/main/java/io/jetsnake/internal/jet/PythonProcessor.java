package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Watermark;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.hazelcast.JetEvents;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The processor of a stateless stage. Everything in flight is answered and emitted before a snapshot barrier passes. */
final class PythonProcessor extends WorkerProcessor {
    private static final int MAX_WAITING_WATERMARKS = 4096;

    /** The outbox ends a call that emits. This ends one that finds only items without outputs. */
    private static final int MAX_ANSWERS_PER_CALL = 16;

    /** A watermark, and how many items came before it. */
    private record WaitingWatermark(long position, Watermark watermark) {}

    private final WorkerChannel channel;
    private final boolean flat;
    private final Deque<WaitingWatermark> watermarks = new ArrayDeque<>();
    private @Nullable CarefulOutbox outbox;
    private @Nullable QueuedBytes queued;
    private Answer answer = Answer.EMPTY;
    private int nextInAnswer;
    /** In a flat-map stage, the place within the current item's outputs. */
    private int nextOutput;

    private boolean timestamped;
    private boolean inputWaiting;
    private long accepted;
    private long emitted;

    PythonProcessor(Stage stage, int index) {
        super(stage, index);
        this.channel = stage.workers().channel(index, null);
        this.flat = stage.settings().isFlat();
    }

    @Override
    public void init(Outbox outbox, Context context) {
        this.outbox = new CarefulOutbox(outbox);
        this.queued = QueuedBytes.isWantedBy(context.jobConfig()) ? new QueuedBytes(outbox) : null;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The worker may need this core to answer.
    public void process(int ordinal, Inbox inbox) {
        timestamped = JetEvents.hasTimestamp(inbox.peek());
        idleGuard.observe(timestamped, emitted);
        try {
            // Input first, so that Python works while we emit.
            accept(inbox);
            track(accepted, emitted);
            while (emit() && channel.isAboutToAnswer()) {
                Thread.yield();
            }
            accept(inbox);
            track(accepted, emitted);
            inputWaiting = !inbox.isEmpty();
        } catch (Failure e) {
            throw stage.explained(e);
        }
    }

    @Override
    public boolean tryProcess() {
        boolean allTaken = advance(idleGuard.holdsInput());
        idleGuard.observe(timestamped && !isDrained(), emitted);
        return takesInput(allTaken, timestamped, requireNonNull(outbox));
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        if (isDrained()) {
            return requireNonNull(outbox).offer(watermark);
        }
        return advance(false)
                && watermarks.size() < MAX_WAITING_WATERMARKS
                && watermarks.add(new WaitingWatermark(accepted, watermark));
    }

    @Override
    public boolean saveToSnapshot() {
        return isDrained() || (advance(true) && isDrained());
    }

    @Override
    public boolean complete() {
        return advance(true) && isDrained() && explaining(channel::finish) && finishPlugin();
    }

    private void accept(Inbox inbox) {
        do {
            for (Object item; (item = inbox.peek()) != null && channel.offer(item); accepted++) {
                inbox.remove();
            }
        } while (channel.send(false) && !inbox.isEmpty());
    }

    /** Returns false if the outbox refused something. */
    private boolean advance(boolean flush) {
        try {
            boolean allTaken = emit();
            track(accepted, emitted);
            channel.send(flush);
            return allTaken;
        } catch (Failure e) {
            throw stage.explained(e);
        }
    }

    private boolean emit() {
        CarefulOutbox out = requireNonNull(outbox);
        stallWarning.observe(timestamped && (inputWaiting || !isDrained()), emitted);
        for (int answers = 0; ; ) {
            WaitingWatermark next = watermarks.peek();
            if (next != null && next.position == emitted) {
                if (!out.offer(next.watermark)) {
                    return false;
                }
                watermarks.remove();
            } else if (nextInAnswer < answer.items().size()) {
                if (!emitResults(out, next == null ? Long.MAX_VALUE : next.position)) {
                    return false;
                }
            } else if (queued != null && queued.isFull()) {
                return false;
            } else {
                Answer polled = answers++ < MAX_ANSWERS_PER_CALL ? channel.poll() : null;
                answer = polled == null ? Answer.EMPTY : polled;
                nextInAnswer = 0;
                if (queued != null && polled != null) {
                    queued.add(outputsIn(polled), polled.bytes());
                }
                if (polled == null) {
                    return true;
                }
            }
        }
    }

    private boolean emitResults(CarefulOutbox out, long upTo) {
        List<Object> items = answer.items();
        List<?> values = answer.results();
        for (; nextInAnswer < items.size() && emitted < upTo; nextInAnswer++) {
            Object item = items.get(nextInAnswer);
            Object result = values.get(nextInAnswer);
            if (!(flat ? emitOutputs(out, item, (List<?>) result) : offer(out, item, result))) {
                return false;
            }
            emitted += answer.unfinished() && nextInAnswer == items.size() - 1 ? 0 : 1;
        }
        return true;
    }

    private boolean emitOutputs(CarefulOutbox out, Object item, List<?> outputs) {
        for (; nextOutput < outputs.size(); nextOutput++) {
            if (!offer(out, item, outputs.get(nextOutput))) {
                return false;
            }
        }
        nextOutput = 0;
        return true;
    }

    private boolean offer(CarefulOutbox out, Object item, Object output) {
        Object result = wrapped(item, output, answer.version());
        byte[] key = carriesKeys ? KeyedItem.carriedKeyOf(item) : null;
        return out.offer(JetEvents.inPlaceOf(item, key == null ? result : new KeyedItem(key, result)));
    }

    private int outputsIn(Answer whole) {
        return flat
                ? whole.results().stream()
                        .mapToInt(outputs -> ((List<?>) outputs).size())
                        .sum()
                : whole.results().size();
    }

    private boolean isDrained() {
        return emitted == accepted && watermarks.isEmpty();
    }
}
