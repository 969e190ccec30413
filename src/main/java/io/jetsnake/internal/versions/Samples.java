package io.jetsnake.internal.versions;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.ItemCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The items that a new version has to succeed on. They are stored as Hazelcast serializes any list. */
public final class Samples {
    /** A sample as the handler gets it, from a caller that has no Java objects. It bypasses the stage's input function. */
    public record Raw(Object value) {}

    private Samples() {}

    /** Each sample follows a flag that says whether it is raw. */
    static List<Object> toStored(List<?> samples) {
        List<Object> stored = new ArrayList<>();
        samples.forEach(
                sample -> stored.addAll(sample instanceof Raw raw ? List.of(true, raw.value) : List.of(false, sample)));
        return stored;
    }

    static List<?> fromStored(@Nullable Object stored) {
        List<?> parts = stored == null ? List.of() : (List<?>) stored;
        return IntStream.range(0, parts.size() / 2)
                .mapToObj(i -> (Boolean) parts.get(2 * i) ? new Raw(parts.get(2 * i + 1)) : parts.get(2 * i + 1))
                .toList();
    }

    /** The function tells what Python gets to see of an item. */
    static UnaryOperator<Object> orItems(StageSettings settings, UnaryOperator<Object> payloadOf) {
        ItemCodec codec = ItemCodec.of(settings);
        return item -> item instanceof Raw raw
                ? codec.sample(raw.value)
                : item instanceof Shadow.Question question ? question.message() : payloadOf.apply(item);
    }

    /** A flat stage's result is a list, with a failure as its only element. */
    static @Nullable ItemFailure failureIn(@Nullable Object result) {
        Object first = result instanceof List<?> outputs && outputs.size() == 1 ? outputs.get(0) : result;
        return first instanceof ItemFailure failure ? failure : null;
    }

    static void check(@Nullable Object result) {
        ItemFailure failure = failureIn(result);
        if (failure != null) {
            throw new Failure(failure.details());
        }
    }
}
