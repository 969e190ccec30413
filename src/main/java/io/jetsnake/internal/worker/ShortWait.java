package io.jetsnake.internal.worker;

/** Tells when to wait for a quick call on a quiet stream. A thread of Jet's that parks comes back later than its answer. */
final class ShortWait {
    private static final long MAX_NANOS = 200_000;

    /** Between two calls. On a busier stream the thread has other work, and seldom parks for long. */
    private static final long QUIET_NANOS = 2 * MAX_NANOS;

    private long began = System.nanoTime();
    private boolean isWorthIt;

    /** An idle worker is sent a call that should take so long. */
    void begin(double expectedNanos) {
        long now = System.nanoTime();
        isWorthIt = expectedNanos < MAX_NANOS && now - began > QUIET_NANOS;
        began = now;
    }

    boolean lasts() {
        return isWorthIt && System.nanoTime() - began < MAX_NANOS;
    }
}
