package io.jetsnake.internal.runtime;

import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives each processor a worker of its own, which that processor's thread drives. */
final class OwnWorkers implements Workers {
    private final WorkerPool pool;
    private final MetricRegistry registry = new MetricRegistry();
    private final List<Lane> lanes = new ArrayList<>();

    private final class Lane {
        final WorkerSlot slot;
        final MetricRegistry own = new MetricRegistry();
        final Meter meter = new Meter(own);

        /** The latest. Only that knows whether the slot's first worker has been replaced. */
        volatile Dispatcher dispatcher;

        Lane(WorkerSlot slot, UnaryOperator<Object> payloadOf) {
            this.slot = slot;
            this.dispatcher = new Dispatcher(slot, payloadOf, meter);
            own.join(registry);
        }
    }

    private volatile Map<?, ?> traits = Map.of();

    OwnWorkers(WorkerPool pool, UnaryOperator<Object> payloadOf) {
        this.pool = pool;
        pool.slots().forEach(slot -> lanes.add(new Lane(slot, payloadOf)));
        registry.moveGauge(Meter.WORKERS, lanes.size());
    }

    @Override
    public boolean awaitStart(Duration patience) {
        List<Lane> starting =
                lanes.stream().filter(lane -> !lane.dispatcher.start()).toList();
        if (starting.isEmpty()) {
            traits = lanes.get(0).dispatcher.traits();
        } else {
            starting.get(0).slot.awaitStart(patience);
        }
        return starting.isEmpty();
    }

    @Override
    public WorkerChannel channel(int processor, @Nullable EntryProtocol state) {
        Lane lane = lanes.get(processor);
        if (state != null) {
            lane.dispatcher = state.open(lane.slot, lane.meter);
        }
        return lane.dispatcher;
    }

    @Override
    public void report(int processor, BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        sink.accept(Map.of(), lanes.get(processor).own.values());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void release(int processor) {
        lanes.get(processor).slot.cancel();
    }

    @Override
    public StageSettings settings() {
        return pool.settings();
    }

    @Override
    public MetricRegistry registry() {
        return registry;
    }

    @Override
    public Map<?, ?> traits() {
        return traits;
    }

    @Override
    public boolean finish() {
        boolean all = true;
        for (Lane lane : lanes) {
            all &= lane.dispatcher.finish();
            lane.dispatcher.poll();
        }
        return all;
    }

    @Override
    public void close(boolean succeeded) {
        pool.close(succeeded);
    }
}
