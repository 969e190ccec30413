package io.jetsnake.internal.spec;

import io.jetsnake.internal.Arguments;

/** The fewest and the most workers of a pool. */
public record Range(int min, int max) {
    /** Far more than any machine has use for. It keeps a slip of the finger from exhausting its processes. */
    private static final int MOST = 1024;

    public Range {
        Arguments.inRange(min, 1, MOST, "the minimum of workers");
        Arguments.inRange(max, min, MOST, "the maximum of workers");
    }

    /** A record's own {@code equals} would keep a job's class loader. */
    public boolean isSame(Range other) {
        return min == other.min && max == other.max;
    }
}
