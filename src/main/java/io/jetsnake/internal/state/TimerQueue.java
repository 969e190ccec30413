package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The keys that have timers, in the order in which they are due. */
final class TimerQueue {
    private static final Comparator<KeyState> BY_EVENT = order(Timers::nextEvent);

    private final TreeSet<KeyState> event = new TreeSet<>(BY_EVENT);
    private final TreeSet<KeyState> processing = new TreeSet<>(order(Timers::nextProcessing));

    /** Those with event-time timers and a FIRE under way. They still hold the watermark back. */
    private final TreeSet<KeyState> firing = new TreeSet<>(BY_EVENT);

    private long count;

    long count() {
        return count;
    }

    /** Of all event-time timers that have not been answered. */
    long earliestDue() {
        return Math.min(nextEvent(event), nextEvent(firing));
    }

    /** A key without a FIRE under way that has an event-time timer for that watermark. */
    @Nullable
    KeyState dueAtWatermark(long watermark) {
        return !event.isEmpty() && nextEvent(event) <= watermark ? event.first() : null;
    }

    @Nullable
    KeyState dueAtTime(long now) {
        return !processing.isEmpty()
                        && requireNonNull(processing.first().timers).nextProcessing() <= now
                ? processing.first()
                : null;
    }

    /** The only way in which these two fields may change. */
    void change(KeyState state, @Nullable Timers timers, boolean isFiring) {
        if (state.timers != null) {
            count -= state.timers.count();
            (state.firing ? firing : event).remove(state);
            processing.remove(state);
        }
        state.timers = timers;
        state.firing = isFiring;
        if (timers != null) {
            count += timers.count();
            if (timers.nextEvent() != Timers.NEVER) {
                (isFiring ? firing : event).add(state);
            }
            if (timers.nextProcessing() != Timers.NEVER && !isFiring) {
                processing.add(state);
            }
        }
    }

    private static long nextEvent(NavigableSet<KeyState> keys) {
        return keys.isEmpty()
                ? Timers.NEVER
                : requireNonNull(keys.first().timers).nextEvent();
    }

    private static Comparator<KeyState> order(ToLongFunction<Timers> due) {
        return (a, b) -> {
            int order =
                    Long.compare(due.applyAsLong(requireNonNull(a.timers)), due.applyAsLong(requireNonNull(b.timers)));
            return order != 0 || a == b ? order : a.compareTo(b);
        };
    }
}
