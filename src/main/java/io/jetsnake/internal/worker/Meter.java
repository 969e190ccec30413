package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.ItemFailure;
import java.util.List;
import java.util.Map;

/** Hears what one slot's workers do, on the thread that drives the {@link Dispatcher}. */
public interface Meter {
    /** The counter of the items that Python has answered. */
    String ITEMS = "pythonItems";

    void answered(int items, int batches, long handlerNanos, long waitingNanos, long residentBytes);

    void workerReplaced();

    void callRepeated();

    void itemFailed(ItemFailure.Kind kind);

    void incrementCounter(String name, long amount);

    void setGauge(String name, long value);

    /** The content of a {@code METRICS} frame. */
    default void applyChanges(List<?> changes) {
        ((Map<?, ?>) changes.get(0))
                .forEach((name, amount) -> incrementCounter((String) name, ((Number) amount).longValue()));
        ((Map<?, ?>) changes.get(1)).forEach((name, value) -> setGauge((String) name, ((Number) value).longValue()));
    }
}
