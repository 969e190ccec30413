package io.jetsnake.internal.state;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;

/** Says how many keys may fire in one batch. Timers have a cost of their own, which must not blur that of items. */
final class TimerSizer {
    private static final int FIRST_COUNT = 8;
    private static final int MAX_GROWTH = 16;
    private static final int MAX_BYTES = 8 << 20;

    /** Several batches may be in flight. */
    private static final int BATCHES_OF_LATENCY = 8;

    private final int maxCount;
    private final double budget;
    private int count;

    TimerSizer(StageSettings settings) {
        maxCount = settings.find(Setting.MAX_BATCH_SIZE).orElse(Integer.MAX_VALUE);
        budget = (double) NANOSECONDS.convert(settings.get(Setting.LATENCY_TARGET)) / BATCHES_OF_LATENCY;
        count = Math.min(maxCount, FIRST_COUNT);
    }

    int count() {
        return count;
    }

    /** It never goes below the first count for time, since a call's cost may be fixed. */
    void learn(int fires, long nanos, long outputBytes) {
        double fitting = Math.min(
                Math.max(fires * budget / Math.max(nanos, 1), FIRST_COUNT),
                (double) fires * MAX_BYTES / Math.max(outputBytes, 1));
        if (fires >= count || (fires > 0 && fitting < fires)) {
            count = (int) Math.max(1, Math.min(Math.min(fitting, maxCount), (double) MAX_GROWTH * fires));
        }
    }
}
