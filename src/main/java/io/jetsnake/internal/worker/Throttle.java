package io.jetsnake.internal.worker;

import java.time.Duration;

/** Counts events of one kind, so that a flood of them becomes one warning now and then. */
final class Throttle {
    private static final long INTERVAL_NANOS = Duration.ofSeconds(10).toNanos();

    private long nextTurn = System.nanoTime();
    private long total;
    private long reported;

    void count() {
        total++;
    }

    long total() {
        return total;
    }

    /** Whether to warn now: at the first event, and then at intervals or at the end if there have been more. */
    boolean takeTurn(boolean ending) {
        if (total == reported || (!ending && System.nanoTime() - nextTurn < 0)) {
            return false;
        }
        reported = total;
        nextTurn = System.nanoTime() + INTERVAL_NANOS;
        return true;
    }
}
