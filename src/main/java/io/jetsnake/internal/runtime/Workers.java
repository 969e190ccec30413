package io.jetsnake.internal.runtime;

import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A group whose workers all run the same code. */
public interface Workers extends WorkerGroup {
    /** The function tells what Python gets to see of an item. With a backlog, no processor has a channel to them. */
    static Workers of(WorkerPool pool, int processors, UnaryOperator<Object> payloadOf, @Nullable Backlog own) {
        return own == null && !pool.settings().has(Setting.WORKERS)
                ? new OwnWorkers(pool, payloadOf)
                : new PooledWorkers(pool, own == null ? new StageBacklog(pool.settings(), processors) : own, payloadOf);
    }

    StageSettings settings();

    /** Of all its workers. */
    MetricRegistry registry();

    /** What a stateful stage's workers have said about their handler. For after the start. */
    default Map<?, ?> traits() {
        return Map.of();
    }

    default boolean canResize(Range range) {
        return false;
    }

    /** Does nothing unless it can. */
    default void resize(Range range) {}

    /** For when no processor uses them. Returns true once all handlers are closed. */
    boolean finish();
}
