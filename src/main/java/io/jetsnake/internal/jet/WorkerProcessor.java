package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.WorkerSlot;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cooperative processor in front of one Python worker. Nothing wakes it, so every callback polls. */
abstract class WorkerProcessor implements Processor {
    final WorkerSlot slot;
    final PluginReporter plugin;
    final IdleGuard idleGuard = new IdleGuard();
    final StallWarning stallWarning;
    final JetMeter meter = new JetMeter();
    private final @Nullable ResultFactory results;
    private final String where;

    WorkerProcessor(WorkerSlot slot, ResultFactory results, String where, PluginReporter plugin) {
        this.slot = slot;
        this.plugin = plugin;
        this.where = where;
        this.results = slot.settings().keepsFailures() ? results : null;
        this.stallWarning = new StallWarning(
                slot.settings().find(Setting.SOURCE_IDLE_TIMEOUT).orElse(null), slot::warn);
    }

    /** For before Jet has the processor. Returns true once the worker has imported the handler. */
    abstract boolean start();

    @Override
    public final boolean closeIsCooperative() {
        return true;
    }

    /** Only signals: Jet closes processors one after another, and the supplier waits for them all at once. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public final void close() {
        slot.cancel();
    }

    /** Tells what Python gets to see of an item. */
    static UnaryOperator<Object> inputOf(StageSettings settings) {
        FunctionEx<Object, ?> inputFn = settings.find(Setting.INPUT_FN).orElse(null);
        return inputFn == null
                ? JetInternals::payloadOf
                : item ->
                        requireNonNull(inputFn.apply(JetInternals.payloadOf(item)), "the input function returned null");
    }

    /** The item is null for a timer's output. */
    final Object wrapped(@Nullable Object item, Object result) {
        if (results == null) {
            return result;
        }
        Object input = item == null ? null : JetInternals.payloadOf(item);
        return result instanceof ItemFailure failure ? results.failure(input, failure) : results.success(input, result);
    }

    /** Only JDK and Hazelcast types, because other members read the exception without the job's class loader. */
    final JetException explained(Failure failure) {
        return new JetException(where + ": " + failure.getMessage());
    }
}
