package io.jetsnake.internal.worker;

import java.util.List;

/**
 * Items as they were offered, and the result for each. In a flat-map stage a result is a list. In a stage that
 * keeps failures it may be an {@code ItemFailure}, or a list of just that.
 *
 * @param unfinished whether the last item has more outputs, and so is the first of the next answer too
 */
public record Answer(List<Object> items, List<?> results, boolean unfinished) {
    public static final Answer EMPTY = new Answer(List.of(), List.of(), false);
}
