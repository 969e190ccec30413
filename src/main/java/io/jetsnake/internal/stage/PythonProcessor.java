package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.WorkerSlot;
import io.jetsnake.internal.worker.WorkerSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A cooperative processor in front of one Python worker. Nothing wakes it, so every callback polls.
 *
 * <p>It saves no state: everything in flight is answered and emitted before a snapshot barrier passes.
 */
final class PythonProcessor implements Processor {
    private static final int MAX_WAITING_WATERMARKS = 4096;

    /** The outbox ends a call that emits. This ends one that finds only items without outputs. */
    private static final int MAX_ANSWERS_PER_CALL = 16;

    /** A watermark, and how many items came before it. */
    private record WaitingWatermark(long position, Watermark watermark) {}

    private final WorkerSlot slot;
    private final Dispatcher dispatcher;
    private final String where;
    private final PluginReporter plugin;
    private final boolean flat;
    private final StageSpec.@Nullable ResultWrapper wrapper;
    private final IdleGuard idleGuard = new IdleGuard();
    private final StallWarning stallWarning;
    private final JetMeter meter = new JetMeter();
    private final Deque<WaitingWatermark> watermarks = new ArrayDeque<>();
    private @Nullable Outbox outbox;
    private Answer answer = Answer.EMPTY;
    private int nextInAnswer;
    /** In a flat-map stage, the place within the current item's outputs. */
    private int nextOutput;

    private boolean timestamped;
    private boolean inputWaiting;
    private long accepted;
    private long emitted;

    PythonProcessor(StageSpec spec, WorkerSlot slot, String where, PluginReporter plugin) {
        this.slot = slot;
        this.dispatcher = new Dispatcher(slot, inputOf(spec.inputFn()), meter);
        this.plugin = plugin;
        this.flat = spec.worker().kind() == WorkerSpec.Kind.FLAT_MAP;
        this.wrapper = spec.wrapper();
        this.where = where;
        this.stallWarning = new StallWarning(spec.sourceIdleTimeout(), slot::warn);
    }

    /** For before Jet has the processor. Returns true once the worker has imported the handler. */
    boolean start() {
        try {
            return dispatcher.start();
        } catch (Failure e) {
            throw explained(e);
        }
    }

    @Override
    public void init(Outbox outbox, Context context) {
        this.outbox = outbox;
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        timestamped = JetInternals.hasTimestamp(inbox.peek());
        idleGuard.observe(timestamped, emitted);
        try {
            // Input first, so that Python works while we emit.
            accept(inbox);
            emit();
            accept(inbox);
            inputWaiting = !inbox.isEmpty();
        } catch (Failure e) {
            throw explained(e);
        }
    }

    @Override
    public boolean tryProcess() {
        boolean allTaken = advance(idleGuard.holdsInput());
        idleGuard.observe(timestamped && !isDrained(), emitted);
        return allTaken && !idleGuard.holdsInput();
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
        return advance(true) && isDrained() && dispatcher.finish() && plugin.finish(meter);
    }

    @Override
    public boolean closeIsCooperative() {
        return true;
    }

    /** Only signals: Jet closes processors one after another, and the supplier waits for them all at once. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        slot.cancel();
    }

    private static UnaryOperator<Object> inputOf(@Nullable FunctionEx<Object, ?> inputFn) {
        return inputFn == null
                ? JetInternals::payloadOf
                : item ->
                        requireNonNull(inputFn.apply(JetInternals.payloadOf(item)), "the input function returned null");
    }

    private void accept(Inbox inbox) {
        do {
            for (Object item; (item = inbox.peek()) != null && dispatcher.offer(item); accepted++) {
                inbox.remove();
            }
        } while (dispatcher.send(false) && !inbox.isEmpty());
    }

    /** Returns false if the outbox refused something. */
    private boolean advance(boolean flush) {
        try {
            boolean allTaken = emit();
            dispatcher.send(flush);
            return allTaken;
        } catch (Failure e) {
            throw explained(e);
        }
    }

    private boolean emit() {
        Outbox out = requireNonNull(outbox);
        meter.open();
        plugin.publish(meter);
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
            } else {
                Answer polled = answers++ < MAX_ANSWERS_PER_CALL ? dispatcher.poll() : null;
                answer = polled == null ? Answer.EMPTY : polled;
                nextInAnswer = 0;
                if (polled == null) {
                    return true;
                }
            }
        }
    }

    private boolean emitResults(Outbox out, long upTo) {
        List<Object> items = answer.items();
        List<?> results = answer.results();
        for (; nextInAnswer < items.size() && emitted < upTo; nextInAnswer++) {
            Object item = items.get(nextInAnswer);
            Object result = results.get(nextInAnswer);
            if (!(flat
                    ? emitOutputs(out, item, (List<?>) result)
                    : out.offer(JetInternals.inPlaceOf(item, wrapped(item, result))))) {
                return false;
            }
            emitted += answer.unfinished() && nextInAnswer == items.size() - 1 ? 0 : 1;
        }
        return true;
    }

    private boolean emitOutputs(Outbox out, Object item, List<?> outputs) {
        for (; nextOutput < outputs.size(); nextOutput++) {
            if (!out.offer(JetInternals.inPlaceOf(item, outputs.get(nextOutput)))) {
                return false;
            }
        }
        nextOutput = 0;
        return true;
    }

    private Object wrapped(Object item, Object result) {
        if (wrapper == null) {
            return result;
        }
        Object input = JetInternals.payloadOf(item);
        return result instanceof ItemFailure failure ? wrapper.failure(input, failure) : wrapper.success(input, result);
    }

    private boolean isDrained() {
        return emitted == accepted && watermarks.isEmpty();
    }

    /** Only JDK and Hazelcast types, because other members read the exception without the job's class loader. */
    private JetException explained(Failure failure) {
        return new JetException(where + ": " + failure.getMessage());
    }
}
