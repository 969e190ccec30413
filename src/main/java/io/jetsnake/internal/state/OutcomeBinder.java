package io.jetsnake.internal.state;

import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.DeadLetters;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns what Python has returned for an entry into the stage's outputs. */
final class OutcomeBinder {
    private final StageSettings settings;
    private final UnaryOperator<Object> payloadOf;
    private final Binder binder;
    private final Class<?> resultType;
    private final boolean flat;

    OutcomeBinder(StageSettings settings, UnaryOperator<Object> payloadOf) {
        this.settings = settings;
        this.payloadOf = payloadOf;
        this.binder = new Binder(settings.conversions());
        this.resultType = settings.get(Setting.RESULT_TYPE);
        this.flat = settings.isFlat();
    }

    /** Returns null if all of its timers' outputs fit. */
    @Nullable
    ItemFailure bindTimers(Entry entry) {
        try {
            if (entry.fired != null) {
                entry.fired.replaceAll(fired -> new Entry.Fired(fired.due(), bind(fired.outcome(), true, null)));
            }
            return null;
        } catch (Mismatch e) {
            return invalid("an output of a timer", e);
        }
    }

    /** Returns null if the item's result fits. */
    @Nullable
    ItemFailure bindItem(Entry entry) {
        Object payload = payloadOf.apply(entry);
        try {
            entry.outcome = bind(entry.outcome, flat, payload);
            return null;
        } catch (Mismatch e) {
            return invalid(
                    "the result of " + settings.handlerName() + " for the input " + Mismatch.excerpt(payload), e);
        }
    }

    private Object bind(@Nullable Object value, boolean many, @Nullable Object input) {
        if (value instanceof ItemFailure) {
            return value;
        }
        if (value instanceof AnswerPart.Unreadable unreadable) {
            throw unreadable.reason();
        }
        return many
                ? Binder.eachElement(Pickles.elements(value), each -> binder.output(each, resultType, input))
                : binder.output(value, resultType, input);
    }

    private ItemFailure invalid(String what, Mismatch mismatch) {
        return DeadLetters.invalid(
                settings, what + " is no " + resultType.getSimpleName() + ": " + mismatch.getMessage());
    }
}
