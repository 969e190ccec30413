package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.runtime.MetricRegistry;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.SharedPool;
import io.jetsnake.internal.runtime.StageBacklog;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.Meter;
import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.internal.worker.WorkerSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One version's processes on this member, and each processor's way to them. */
final class Workers {
    final StageSettings settings;
    final MetricRegistry registry;
    /** One for each processor; none in a shadow. A stateful stage uses them only to start its workers. */
    final List<WorkerChannel> channels = new ArrayList<>();
    /** These two have one for each processor, unless the workers are shared. */
    final List<WorkerSlot> slots = new ArrayList<>();

    final List<Meter> meters = new ArrayList<>();
    final @Nullable Shadow shadow;

    private final UnaryOperator<Object> payloadOf;
    private final WorkerPool pool;
    private final @Nullable SharedPool shared;
    private @Nullable List<WorkerChannel> closers;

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
                channels.add(backlog.channel(index, shared, null));
            }
        } else {
            shared = null;
        }
        registry = shared == null ? new MetricRegistry() : shared.registry();
        for (WorkerSlot slot : shared == null ? pool.slots() : List.<WorkerSlot>of()) {
            slots.add(slot);
            meters.add(registry.newMeter());
            channels.add(new Dispatcher(slot, payloadOf, meters.get(slot.index())));
            registry.moveGauge(MetricRegistry.WORKERS, 1);
        }
    }

    /** Returns true once all have imported the handler. */
    boolean start() {
        if (shared == null) {
            return channels.stream().filter(channel -> !channel.start()).count() == 0;
        }
        boolean done = shared.started().isDone();
        if (done) {
            Deadline.resultOf(shared.started());
        }
        return done;
    }

    /** Of a stateful stage's handler. For after the start. */
    Map<?, ?> traits() {
        return ((Dispatcher) channels.get(0)).traits();
    }

    /** Of a stateful stage's state. For after the start. */
    RolloutState.Shape shape() {
        return new RolloutState.Shape(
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
                            .<WorkerChannel>map(slot -> new Dispatcher(slot, payloadOf, meters.get(slot.index())))
                            .toList()
                    : channels;
        }
        boolean all = true;
        for (WorkerChannel channel : closers) {
            all &= channel.finish();
            channel.poll();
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
