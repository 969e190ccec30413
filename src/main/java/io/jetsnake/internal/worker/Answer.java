package io.jetsnake.internal.worker;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Items as they were offered, and the result for each. In a flat-map stage a result is a list. In a stage that
 * keeps failures it may be an {@code ItemFailure}, or a list of just that.
 *
 * @param unfinished whether the last item has more outputs, and so is the first of the next answer too
 * @param bytes about how large the results were on the wire
 * @param version the name of the code that made them, if that may change
 */
public record Answer(
        List<Object> items,
        List<?> results,
        boolean unfinished,
        long bytes,
        @Nullable String version) {
    public static final Answer EMPTY = new Answer(List.of(), List.of(), false);

    public Answer(List<Object> items, List<?> results, boolean unfinished) {
        this(items, results, unfinished, 0, null);
    }

    /** How many of its items have had all their outputs with it. */
    public int completed() {
        return items.size() - (unfinished ? 1 : 0);
    }

    /** For some of its items. */
    public Answer slice(int from, int to) {
        int size = items.size();
        return new Answer(
                items.subList(from, to),
                results.subList(from, to),
                unfinished && to == size,
                bytes * (to - from) / size,
                version);
    }

    public Answer with(long size, @Nullable String name) {
        return new Answer(items, results, unfinished, size, name);
    }
}
