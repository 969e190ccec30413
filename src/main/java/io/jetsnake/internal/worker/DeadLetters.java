package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.Setting;
import org.jspecify.annotations.Nullable;

/** Counts one slot's failed items, warns of them, and keeps their budget. */
public final class DeadLetters {
    private final WorkerSlot slot;
    private final Meter meter;
    private final Throttle warnings = new Throttle();
    private @Nullable ItemFailure latest;
    private int inARow;

    DeadLetters(WorkerSlot slot, Meter meter) {
        this.slot = slot;
        this.meter = meter;
    }

    /** Null is an item that has succeeded. */
    public void count(@Nullable ItemFailure failure) {
        if (failure == null) {
            inARow = 0;
            return;
        }
        meter.itemFailed(failure.kind());
        if (slot.settings().get(Setting.MAX_CONSECUTIVE_FAILURES) == 0) {
            throw new Failure(failure.details());
        }
        if (++inARow > slot.settings().get(Setting.MAX_CONSECUTIVE_FAILURES)) {
            throw new Failure(inARow + " items in a row have failed, which is more than "
                    + "setMaxConsecutiveFailures allows. The last:\n" + failure.details());
        }
        latest = failure;
        warnings.count();
    }

    void warnIfDue(boolean ending) {
        if (warnings.takeTurn(ending)) {
            ItemFailure failure = requireNonNull(latest);
            long total = warnings.total();
            slot.warn(
                    total + (total == 1 ? " item has" : " items have") + " failed " + (ending ? "in all" : "so far")
                            + (failure.type().isEmpty()
                                    ? ". The latest: "
                                    : ", the latest with " + failure.type() + ": ")
                            + failure.message()
                            + "\nIf the item is not the cause, as in an outage, have the handler raise jetsnake.Retry or jetsnake.Fatal.");
        }
    }
}
