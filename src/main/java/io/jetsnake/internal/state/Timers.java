package io.jetsnake.internal.state;

/**
 * The timers of a key that has any. Only Python reads their pickle.
 *
 * @param nextEvent when the first in event time is due, or {@link #NEVER}
 */
@SuppressWarnings("ArrayRecordComponent")
record Timers(byte[] pickle, int count, long nextEvent, long nextProcessing) {
    static final long NEVER = Long.MAX_VALUE;

    boolean hasDue(long watermark, long now) {
        return (nextEvent != NEVER && nextEvent <= watermark) || (nextProcessing <= now && watermark != Entry.END);
    }
}
