package io.jetsnake.internal.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;

/**
 * Times the call that Python is in.
 *
 * <p>A worker takes batches in order and answers one before it starts the next. So it has started the oldest
 * unanswered batch by the time that batch is fully written and the previous answer fully read, and the clock is
 * restarted by progress on either. Time in a queue never counts.
 */
final class CallClock {
    private final long timeout;
    private final long firstWarning;
    private long started;
    private long nextWarning;

    CallClock(StageSettings settings) {
        Duration callTimeout = settings.find(Setting.CALL_TIMEOUT).orElse(null);
        timeout = callTimeout == null ? Long.MAX_VALUE : NANOSECONDS.convert(callTimeout);
        firstWarning = NANOSECONDS.convert(settings.get(Setting.SLOW_CALL_WARNING));
    }

    void restart() {
        restartAfter(Duration.ZERO);
    }

    /** For a call that will be repeated after a pause. */
    void restartAfter(Duration pause) {
        started = System.nanoTime() + pause.toNanos();
        nextWarning = firstWarning;
    }

    boolean hasTimedOut(long now) {
        return now - started >= timeout;
    }

    /** True once at the threshold, and again each time the call's length doubles. */
    boolean takeWarning(long now) {
        if (now - started < nextWarning) {
            return false;
        }
        nextWarning = 2 * (now - started);
        return true;
    }

    Duration elapsed(long now) {
        return Duration.ofMillis(NANOSECONDS.toMillis(now - started));
    }
}
