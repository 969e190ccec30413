package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;

/** Counts workers lost in a row, and decides whether to start another. */
final class Retries {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final int MAX_DOUBLINGS = 7;
    /** An idle worker answers nothing, so staying alive this long is how it shows that the trouble has passed. */
    private static final Duration HEALTHY_IDLE_LIFE = Duration.ofMinutes(1);

    /** In a stream with a guarantee, unless the user gives a number. The pauses add up to 13 s. */
    private static final int AUTOMATIC = 8;

    private final boolean areAutomatic;
    private final int max;
    private int inARow;
    private long workerStarted;

    Retries(StageSettings settings) {
        this.areAutomatic = settings.get(Setting.RECOVERS) && !settings.has(Setting.MAX_RETRIES);
        this.max = areAutomatic ? AUTOMATIC : settings.get(Setting.MAX_RETRIES);
    }

    /** Whether the user has not asked for them, and so has not vouched for the handler. */
    boolean areAutomatic() {
        return areAutomatic;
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

    /** @param areCostly whether each try takes a whole timeout, or may be due for each of many bad items */
    boolean areUsedUp(boolean areCostly) {
        return inARow >= (areCostly && areAutomatic ? 1 : max);
    }

    /** Returns the pause before the next worker, or throws the report if there is to be none. */
    Duration workerLost(String report, boolean isCostly) {
        if (areUsedUp(isCostly)) {
            throw new Failure(inARow == 0 ? report : "giving up after " + inARow + " retries in a row: " + report);
        }
        return FIRST_PAUSE.multipliedBy(1L << Math.min(inARow++, MAX_DOUBLINGS));
    }
}
