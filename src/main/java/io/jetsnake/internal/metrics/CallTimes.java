package io.jetsnake.internal.metrics;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** A histogram of durations, with eight buckets to each doubling. So a percentile is within 5%. */
public final class CallTimes {
    private static final double BUCKETS_PER_DOUBLING = 8;
    private static final long FIRST_NANOS = 1000;
    /** The last is for more than an hour. */
    private final long[] counts = new long[256];

    /** Another's {@link #counts}. */
    public void addAll(List<?> others) {
        Arrays.setAll(counts, bucket -> counts[bucket] + (Long) others.get(bucket));
    }

    /** Zero if there are none. */
    public Duration percentile(double share) {
        double left = share * LongStream.of(counts).sum();
        int bucket = 0;
        for (; left > counts[bucket]; bucket++) {
            left -= counts[bucket];
        }
        return Duration.ofNanos(left == 0 ? 0 : (long) (FIRST_NANOS * Math.pow(2, bucket / BUCKETS_PER_DOUBLING)));
    }

    CallTimes minus(CallTimes part) {
        CallTimes rest = new CallTimes();
        Arrays.setAll(rest.counts, bucket -> counts[bucket] - part.counts[bucket]);
        return rest;
    }

    void add(long nanos, long count) {
        long bucket = Math.round(BUCKETS_PER_DOUBLING * Math.log((double) nanos / FIRST_NANOS) / Math.log(2));
        counts[(int) Math.max(0, Math.min(counts.length - 1, bucket))] += count;
    }

    List<Long> counts() {
        return LongStream.of(counts).boxed().toList();
    }
}
