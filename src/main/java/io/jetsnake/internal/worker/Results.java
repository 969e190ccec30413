package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.wire.Binder;
import io.jetsnake.internal.wire.ItemFailure;
import io.jetsnake.internal.wire.LongText;
import io.jetsnake.internal.wire.Mismatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns a worker's values into the stage's results, and keeps the budget of failures. */
final class Results {
    private final WorkerSpec spec;
    private final UnaryOperator<Object> payloadOf;
    private final Meter meter;
    private final Binder binder = new Binder();
    private int failuresInARow;

    Results(WorkerSpec spec, UnaryOperator<Object> payloadOf, Meter meter) {
        this.spec = spec;
        this.payloadOf = payloadOf;
        this.meter = meter;
    }

    Answer of(List<Object> items, List<?> values) {
        if (spec.kind() == WorkerSpec.Kind.STRINGS) {
            @SuppressWarnings("unchecked")
            List<Object> strings = (List<Object>) values;
            for (int i = 0; i < strings.size(); i++) {
                if (strings.get(i) instanceof byte[] utf16) {
                    strings.set(i, LongText.decode(utf16));
                }
            }
            return new Answer(items, strings);
        }
        List<Object> results = new ArrayList<>(values.size());
        for (int i = 0; i < values.size(); i++) {
            Object result = convert(values.get(i), items.get(i), i);
            if (result instanceof ItemFailure failure) {
                count(failure);
            } else {
                failuresInARow = 0;
            }
            results.add(result);
        }
        return new Answer(items, results);
    }

    private Object convert(@Nullable Object value, Object item, int index) {
        if (value instanceof ItemFailure) {
            return value;
        }
        Object input = payloadOf.apply(item);
        try {
            return spec.kind() == WorkerSpec.Kind.FLAT_MAP
                    ? outputs((List<?>) Objects.requireNonNull(value), input)
                    : output(value, input);
        } catch (Mismatch e) {
            String report = "the result of " + spec.handlerName() + " at index " + index + ", for the input "
                    + Mismatch.excerpt(input) + ", is no " + spec.resultType().getSimpleName() + ": " + e.getMessage();
            if (!spec.keepsFailures()) {
                throw new Failure(report);
            }
            return ItemFailure.of(ItemFailure.Kind.INVALID_VALUE, report);
        }
    }

    private List<Object> outputs(List<?> values, Object input) {
        List<Object> outputs = new ArrayList<>(values.size());
        try {
            for (Object value : values) {
                outputs.add(output(value, input));
            }
        } catch (Mismatch e) {
            throw e.atIndex(outputs.size());
        }
        return outputs;
    }

    private Object output(@Nullable Object value, Object input) {
        Object output = binder.bind(value, spec.resultType(), input);
        if (output == null) {
            throw new Mismatch(
                    "it is None, and Jet has no null items. To drop an item, use a flatMap stage and return []");
        }
        return output;
    }

    private void count(ItemFailure failure) {
        meter.itemFailed();
        if (++failuresInARow > spec.maxConsecutiveFailures()) {
            throw new Failure(failuresInARow + " items in a row have failed, which is more than "
                    + "setMaxConsecutiveFailures allows. The last:\n" + failure.details());
        }
    }
}
