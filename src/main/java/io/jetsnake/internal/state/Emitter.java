package io.jetsnake.internal.state;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.ItemFailure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands on the outputs of answered entries and the watermarks between them, and can be refused at any one. */
final class Emitter {
    private final KeyedOperator.Outlet outlet;
    private final boolean flat;
    private List<Object> entries = List.of();
    private int nextEntry;
    private int nextTimer;
    private int nextOutput;

    /** How many of the operator's own entries are emitted in full, and how many of those are items. */
    long emitted;

    long emittedItems;

    /** That of the last entry emitted. None that follows has an earlier one. */
    long watermark = Entry.NO_TIME;

    /** The last watermark that the outlet has taken. */
    long forwarded = Entry.NO_TIME;

    /** One that it has refused. Jet may have given that to some receivers, so it has to be the next offer. */
    private long refused = Entry.NO_TIME;

    Emitter(KeyedOperator.Outlet outlet, boolean flat) {
        this.outlet = outlet;
        this.flat = flat;
    }

    void begin(List<Object> answered) {
        entries = answered;
        nextEntry = 0;
    }

    /**
     * Returns true once all is emitted.
     *
     * @param latest the timestamp for the outputs of a processing-time timer that fires before the first watermark
     */
    boolean emit(long latest) {
        for (; nextEntry < entries.size(); nextEntry++) {
            Entry entry = (Entry) entries.get(nextEntry);
            if (entry.fired != null
                    && !emitTimers(entry.fired, entry.watermark == Entry.NO_TIME ? latest : entry.watermark)) {
                return false;
            }
            if (entry.kind == Entry.Kind.ITEM) {
                if (!emit(entry.input, requireNonNull(entry.outcome), flat, entry.timestamp)) {
                    return false;
                }
                emittedItems++;
            }
            nextTimer = 0;
            emitted += entry.isSubstitute() ? 0 : 1;
            watermark = entry.watermark;
        }
        begin(List.of());
        return true;
    }

    /** For while the outlet is being offered an output. */
    byte @Nullable [] key() {
        KeyState state = ((Entry) entries.get(nextEntry)).state;
        return state == null ? null : state.bytes;
    }

    /** Returns true once the outlet has this watermark, or a later one. */
    boolean forward(long next) {
        return (refused == Entry.NO_TIME || offer(refused)) && (next <= forwarded || offer(next));
    }

    private boolean offer(long next) {
        boolean taken = outlet.offerWatermark(next);
        refused = taken ? Entry.NO_TIME : next;
        forwarded = taken ? next : forwarded;
        return taken;
    }

    private boolean emitTimers(List<Entry.Fired> timers, long otherwise) {
        for (; nextTimer < timers.size(); nextTimer++) {
            Entry.Fired fired = timers.get(nextTimer);
            if (!emit(
                    null,
                    requireNonNull(fired.outcome()),
                    true,
                    fired.due() == Entry.NO_TIME ? otherwise : fired.due())) {
                return false;
            }
        }
        return true;
    }

    private boolean emit(@Nullable Object input, Object outcome, boolean many, long timestamp) {
        if (!many || outcome instanceof ItemFailure) {
            return outlet.offer(input, outcome, timestamp);
        }
        for (List<?> outputs = (List<?>) outcome; nextOutput < outputs.size(); nextOutput++) {
            if (!outlet.offer(input, outputs.get(nextOutput), timestamp)) {
                return false;
            }
        }
        nextOutput = 0;
        return true;
    }
}
