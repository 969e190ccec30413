package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.runtime.Figures;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.SharedPool;
import io.jetsnake.internal.runtime.StageBacklog;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.Conveyor;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.Meter;
import io.jetsnake.internal.worker.WorkerSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One version's processes on this member, and each processor's way to them. */
final class Workers {
    final StageSettings settings;
    final Figures figures;
    /** One for each processor; none in a shadow. A stateful stage uses them only to start its workers. */
    final List<Conveyor> conveyors = new ArrayList<>();
    /** These two have one for each processor, unless the workers are shared. */
    final List<WorkerSlot> slots = new ArrayList<>();

    final List<Meter> meters = new ArrayList<>();
    final @Nullable Shadow shadow;

    private final UnaryOperator<Object> payloadOf;
    private final WorkerPool pool;
    private final @Nullable SharedPool shared;
    private @Nullable List<Conveyor> closers;

    /** Returns at once; set-up goes on in the background. */
    Workers(
            StageSettings settings,
            Placement placement,
            Callbacks callbacks,
            int processors,
            UnaryOperator<Object> payloadOf,
            @Nullable Shadow shadow) {
        this.settings = settings;
        this.shadow = shadow;
        this.payloadOf = payloadOf;
        pool = new WorkerPool(settings, placement, callbacks);
        if (shadow != null) {
            shared = new SharedPool(pool, shadow, payloadOf);
        } else if (settings.has(Setting.WORKERS)) {
            StageBacklog backlog = new StageBacklog(settings, processors);
            shared = new SharedPool(pool, backlog, payloadOf);
            for (int index = 0; index < processors; index++) {
                conveyors.add(backlog.conveyor(index, shared, null));
            }
        } else {
            shared = null;
        }
        figures = shared == null ? new Figures() : shared.figures();
        for (WorkerSlot slot : shared == null ? pool.slots() : List.<WorkerSlot>of()) {
            slots.add(slot);
            meters.add(figures.newMeter());
            conveyors.add(new Dispatcher(slot, payloadOf, meters.get(slot.index())));
            figures.moveGauge(Figures.WORKERS, 1);
        }
    }

    /** Returns true once all have imported the handler. */
    boolean start() {
        if (shared == null) {
            return conveyors.stream().filter(conveyor -> !conveyor.start()).count() == 0;
        }
        boolean done = shared.started().isDone();
        if (done) {
            Deadline.resultOf(shared.started());
        }
        return done;
    }

    /** Of a stateful stage's handler. For after the start. */
    Map<?, ?> traits() {
        return ((Dispatcher) conveyors.get(0)).traits();
    }

    /** Of a stateful stage's state. For after the start. */
    Ledger.Shape shape() {
        return new Ledger.Shape(
                (Long) requireNonNull(traits().get("state_version")), Boolean.TRUE.equals(traits().get("has_timers")));
    }

    boolean canResize(Range range) {
        return shared != null && shared.canResize(range);
    }

    void resize(Range range) {
        if (shared != null && shared.canResize(range)) {
            shared.resize(range);
        }
    }

    /** For when no processor uses them. Returns true once all handlers are closed. */
    boolean finish() {
        if (closers == null) { // A stateful processor has its own dispatcher, which may have replaced the first worker.
            closers = settings.isKeyed()
                    ? slots.stream()
                            .<Conveyor>map(slot -> new Dispatcher(slot, payloadOf, meters.get(slot.index())))
                            .toList()
                    : conveyors;
        }
        boolean all = true;
        for (Conveyor conveyor : closers) {
            all &= conveyor.finish();
            conveyor.poll();
        }
        return all;
    }

    void close(boolean succeeded) {
        if (shared == null) {
            pool.close(succeeded);
        } else {
            shared.close(succeeded);
        }
    }
}
