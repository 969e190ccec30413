package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import java.time.Duration;

/** Counts workers lost in a row, and decides whether to start another. */
final class Retries {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final int MAX_DOUBLINGS = 7;
    /** An idle worker answers nothing, so staying alive this long is how it shows that the trouble has passed. */
    private static final Duration HEALTHY_IDLE_LIFE = Duration.ofMinutes(1);

    private final int max;
    private int inARow;
    private long workerStarted;

    Retries(int max) {
        this.max = max;
    }

    void workerStarted() {
        workerStarted = System.nanoTime();
    }

    void workerAnswered() {
        inARow = 0;
    }

    void workerDiedIdle() {
        if (System.nanoTime() - workerStarted >= HEALTHY_IDLE_LIFE.toNanos()) {
            inARow = 0;
        }
    }

    boolean areUsedUp() {
        return inARow == max;
    }

    /** Returns the pause before the next worker, or throws the report if there is to be none. */
    Duration workerLost(String report) {
        if (areUsedUp()) {
            throw new Failure(max == 0 ? report : "giving up after " + max + " retries in a row: " + report);
        }
        return FIRST_PAUSE.multipliedBy(1L << Math.min(inARow++, MAX_DOUBLINGS));
    }
}
