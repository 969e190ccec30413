package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.LongText;
import io.jetsnake.internal.codec.Mismatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns a worker's values into the stage's results, a bounded number at a time. */
final class ResultBinder {
    /** Binding this many takes well under the millisecond that a cooperative call should. */
    static final int MAX_BOUND = 256;

    private final WorkerSpec spec;
    private final UnaryOperator<Object> payloadOf;
    private final DeadLetters deadLetters;
    private final Binder binder;

    private Answer unbound = Answer.EMPTY;
    private int firstIndex;
    private int next;
    /** In a flat-map stage, the place within the next item's values, and within all its outputs. */
    private int nextValue;

    private int outputIndex;

    ResultBinder(WorkerSpec spec, UnaryOperator<Object> payloadOf, DeadLetters deadLetters) {
        this.spec = spec;
        this.payloadOf = payloadOf;
        this.deadLetters = deadLetters;
        this.binder = new Binder(spec.conversions());
    }

    /** Only when {@link #isEmpty()}. The index is that of the first item in its batch. */
    void add(Answer values, int index) {
        unbound = values;
        firstIndex = index;
        next = 0;
    }

    boolean isEmpty() {
        return next == unbound.items().size();
    }

    Answer take() {
        Answer bound = switch (spec.kind()) {
            case STRINGS -> takeStrings();
            case FLAT_MAP -> takeOutputs();
            case MAP, TRY_MAP -> takeValues();
        };
        if (isEmpty()) {
            add(Answer.EMPTY, 0);
        }
        return bound;
    }

    private Answer takeStrings() {
        @SuppressWarnings("unchecked")
        List<Object> strings = (List<Object>) unbound.results();
        for (int i = 0; i < strings.size(); i++) {
            if (strings.get(i) instanceof byte[] utf16) {
                strings.set(i, LongText.decode(utf16));
            }
        }
        next = strings.size();
        return unbound;
    }

    private Answer takeValues() {
        int first = next;
        int end = Math.min(unbound.items().size(), first + MAX_BOUND);
        List<Object> results = new ArrayList<>(end - first);
        for (; next < end; next++) {
            Object result = convert(unbound.results().get(next));
            if (result instanceof ItemFailure failure) {
                deadLetters.itemFailed(failure);
            } else {
                deadLetters.itemSucceeded();
            }
            results.add(result);
        }
        return new Answer(unbound.items().subList(first, end), results, false);
    }

    private Answer takeOutputs() {
        int first = next;
        List<List<Object>> results = new ArrayList<>();
        boolean unfinished = false;
        for (int room = MAX_BOUND; room > 0 && !isEmpty(); ) {
            List<?> values = (List<?>) Objects.requireNonNull(unbound.results().get(next));
            int count = Math.min(room, values.size() - nextValue);
            results.add(outputs(values, count));
            room -= Math.max(count, 1);
            unfinished = nextValue < values.size() || unbound.unfinished();
            if (nextValue == values.size()) {
                next++;
                nextValue = 0;
            }
            outputIndex = unfinished ? outputIndex : 0;
        }
        return new Answer(unbound.items().subList(first, first + results.size()), results, unfinished);
    }

    private Object convert(@Nullable Object value) {
        if (value instanceof ItemFailure) {
            return value;
        }
        Object input = payloadOf.apply(unbound.items().get(next));
        try {
            return output(value, input);
        } catch (Mismatch e) {
            if (!spec.keepsFailures()) {
                throw new Failure(report(e, input));
            }
            return ItemFailure.of(ItemFailure.Kind.INVALID_VALUE, report(e, input));
        }
    }

    private List<Object> outputs(List<?> values, int count) {
        Object input = payloadOf.apply(unbound.items().get(next));
        List<Object> outputs = new ArrayList<>(count);
        try {
            for (; outputs.size() < count; nextValue++, outputIndex++) {
                outputs.add(output(values.get(nextValue), input));
            }
        } catch (Mismatch e) {
            throw new Failure(report(e.atIndex(outputIndex), input));
        }
        return outputs;
    }

    private String report(Mismatch mismatch, Object input) {
        return "the result of " + spec.handlerName() + " at index " + (firstIndex + next) + ", for the input "
                + Mismatch.excerpt(input) + ", is no " + spec.resultType().getSimpleName() + ": "
                + mismatch.getMessage();
    }

    private Object output(@Nullable Object value, Object input) {
        Object output = binder.bind(value, spec.resultType(), input);
        if (output == null) {
            throw new Mismatch(
                    "it is None, and Jet has no null items. To drop an item, use a flatMap stage and return []");
        }
        return output;
    }
}
