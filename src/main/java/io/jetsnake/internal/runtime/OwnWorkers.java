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
    private final UnaryOperator<Object> payloadOf;
    private final MetricRegistry registry = new MetricRegistry();
    private final List<Lane> lanes = new ArrayList<>();

    private final class Lane {
        final WorkerSlot slot;
        final MetricRegistry own = new MetricRegistry();
        final Meter meter = new Meter(own);

        /** A stateful processor has one of its own, which no other thread may drive, since it changes the keys. */
        Dispatcher dispatcher;

        Lane(WorkerSlot slot) {
            this.slot = slot;
            this.dispatcher = new Dispatcher(slot, payloadOf, meter);
            own.join(registry);
        }
    }

    private volatile Map<?, ?> traits = Map.of();
    private boolean isFinishing;

    OwnWorkers(WorkerPool pool, UnaryOperator<Object> payloadOf) {
        this.pool = pool;
        this.payloadOf = payloadOf;
        pool.slots().forEach(slot -> lanes.add(new Lane(slot)));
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
        return state == null ? lane.dispatcher : state.open(lane.slot, lane.meter);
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
            if (!isFinishing && settings().isKeyed()) { // The processor's may have replaced the first worker.
                lane.dispatcher = new Dispatcher(lane.slot, payloadOf, lane.meter);
            }
            all &= lane.dispatcher.finish();
            lane.dispatcher.poll();
        }
        isFinishing = true;
        return all;
    }

    @Override
    public void close(boolean succeeded) {
        pool.close(succeeded);
    }
}
