package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.ItemFailure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step for one key. Its clocks are fixed when it is made, so it has the same effect if it is sent again. */
final class Entry {
    static final long NO_TIME = Long.MIN_VALUE;

    /** The watermark once the input has ended. */
    static final long END = Long.MAX_VALUE;

    /** In the order of {@code entries.py}. Each begins with the key's timers that are due. */
    enum Kind {
        ITEM,
        FIRE,
        /** Clears the value, unless timers are left. */
        EXPIRE,
        /** Fires one timer, in a batch of its own, to find the one that is at fault. */
        STEP,
        /** Makes a failure of one timer, in a batch of its own too. */
        SKIP,
        /** Does nothing more. It is sent in place of an ITEM that is known to fail. */
        PASS
    }

    /** @param outcome the timer's outputs as a list, or its failure */
    record Fired(long due, @Nullable Object outcome) {}

    final Kind kind;

    /** Null for an item without a valid key. */
    final @Nullable KeyState state;

    final @Nullable Object input;
    final long timestamp;
    final long watermark;
    final long now;

    /** Why an ITEM is not to be sent, or why a timer is skipped. */
    @Nullable
    ItemFailure failure;

    /** Once it is answered: the timers that have fired for it, if any. */
    @Nullable
    List<Fired> fired;

    /** Once an ITEM is answered: its output, in a flat stage a list of them, or its failure. */
    @Nullable
    Object outcome;

    Entry(Kind kind, @Nullable KeyState state, @Nullable Object input, long timestamp, long watermark, long now) {
        this.kind = kind;
        this.state = state;
        this.input = input;
        this.timestamp = timestamp;
        this.watermark = watermark;
        this.now = now;
        if (state != null) {
            state.pending++;
        }
    }

    Kind kindToSend() {
        return kind == Kind.ITEM && failure != null ? Kind.PASS : kind;
    }

    KeyState state() {
        return requireNonNull(state);
    }

    boolean isSubstitute() {
        return kind == Kind.STEP || kind == Kind.SKIP;
    }

    /** One that deals with a single timer in this one's place. */
    Entry substitute(Kind other) {
        return new Entry(other, state, null, NO_TIME, watermark, now);
    }
}
