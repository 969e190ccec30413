package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the budget of one slot's failed items, across its workers. A Python program's steps have a budget each. */
public final class DeadLetters {
    private final WorkerSlot slot;
    private final Meter meter;
    private final Throttle warnings = new Throttle();
    private final Budget own = new Budget();
    private final Map<Object, Budget> steps = new HashMap<>();
    private @Nullable ItemFailure latest;

    DeadLetters(WorkerSlot slot, Meter meter) {
        this.slot = slot;
        this.meter = meter;
    }

    /** The failure of an item with a value that does not fit. In a stage without dead letters, this throws. */
    public static ItemFailure invalid(StageSettings settings, String report) {
        if (!settings.keepsFailures()) {
            throw new Failure(report);
        }
        return ItemFailure.of(ItemFailure.Kind.INVALID_VALUE, report);
    }

    /** Null is an item that has succeeded. */
    public void count(@Nullable ItemFailure failure) {
        if (failure == null) {
            own.inARow = 0;
            return;
        }
        ItemFailure.Kind kind =
                failure.kind() == ItemFailure.Kind.INVALID_INPUT ? ItemFailure.Kind.INVALID_VALUE : failure.kind();
        meter.count(Meter.FAILURES, 1);
        meter.count(Meter.FAILURES + "." + kind.name().toLowerCase(Locale.ROOT), 1);
        own.spend("", failure.details());
        latest = failure;
        warnings.count();
    }

    /** Takes the content of a {@code FAILURES} frame. */
    void countOfStep(List<?> report) {
        Budget budget = steps.computeIfAbsent(report.get(0), unused -> new Budget());
        for (byte hasFailed : (byte[]) report.get(2)) {
            if (hasFailed == 0) {
                budget.inARow = 0;
            } else {
                budget.spend(" in " + report.get(1), (String) report.get(3));
            }
        }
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

    private final class Budget {
        int inARow;

        void spend(String where, String details) {
            StageSettings settings = slot.settings();
            int limit = settings.get(Setting.MAX_CONSECUTIVE_FAILURES);
            if (limit == 0) {
                throw new Failure(details);
            }
            if (++inARow > limit) {
                throw new Failure(inARow + " items in a row have failed" + where + ", which is more than "
                        + settings.nameOf(Setting.MAX_CONSECUTIVE_FAILURES) + " allows. The last:\n" + details);
            }
        }
    }
}
