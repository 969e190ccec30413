package io.jetsnake.internal.jet;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Keeps Jet's message that a source is idle behind the items in flight.
 *
 * <p>Jet passes that message on without asking the processor, as soon as it reads it from the queue. If it overtook
 * results, windows would drop them as late. It follows the last item by the source's idle timeout, so it can catch up
 * only when the stage has stalled. For a while after a stall, we therefore read no input until all is emitted.
 */
final class IdleGuard {
    private static final long MAX_STALL_NANOS = Duration.ofMillis(500).toNanos();

    private final long stallNanos;

    private boolean waiting;
    private long emittedAtProgress;
    private long progressTime;
    private boolean holding;
    private long stallTime;

    /** @param idleTimeout the source's, or zero if it is not known */
    IdleGuard(Duration idleTimeout) {
        stallNanos = idleTimeout.isZero()
                ? MAX_STALL_NANOS
                : Math.min(MAX_STALL_NANOS, TimeUnit.NANOSECONDS.convert(idleTimeout) / 4);
    }

    /** @param busy whether any timestamped item is waiting or in flight */
    void observe(boolean busy, long emitted) {
        if (!busy && !waiting) {
            return;
        }
        long now = System.nanoTime();
        if (waiting && now - progressTime >= stallNanos) {
            holding = true;
            stallTime = now;
        } else if (holding && !busy && now - stallTime >= MAX_STALL_NANOS) {
            holding = false;
        }
        if (!waiting || emitted != emittedAtProgress) {
            progressTime = now;
            emittedAtProgress = emitted;
        }
        waiting = busy;
    }

    boolean holdsInput() {
        return holding && waiting;
    }
}
