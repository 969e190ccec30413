package io.jetsnake.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** One execution of a stateful stage with real workers. It plays Jet's part, and refuses outputs at random. */
final class SimulatedStage implements AutoCloseable {
    record Snapshot(List<byte[][]> keys, List<long[]> clocks) {}

    private final WorkerPool pool;
    private final Random random;
    private final List<String> outputs;
    private final List<KeyedOperator> flows = new ArrayList<>();
    private final Map<KeyedOperator, Outlet> outlets = new HashMap<>();
    private final MetricRegistry metrics = new MetricRegistry();

    /** All changes so far, if the stage saves only those. */
    private Map<Key, byte[]> checkpoint;

    SimulatedStage(WorkerPool pool, Random random, LongSupplier clock, List<String> outputs) {
        this.pool = pool;
        this.random = random;
        this.outputs = outputs;
        Workers workers = Workers.of(pool, pool.slots().size(), input -> input, null);
        until(() -> workers.awaitStart(Duration.ofMillis(50)));
        while (flows.size() < pool.slots().size()) {
            int index = flows.size();
            Outlet outlet = new Outlet();
            flows.add(new KeyedOperator(
                    workers.settings(),
                    state -> workers.channel(index, state),
                    new Meter(metrics),
                    outlet,
                    input -> input,
                    key -> ownerOf(key) == index,
                    clock));
            outlets.put(flows.get(index), outlet);
        }
    }

    void restore(Snapshot snapshot) {
        snapshot.keys.forEach(entry -> flows.get(ownerOf(entry[0])).snapshots().restoreKey(entry[0], entry[1]));
        for (KeyedOperator flow : flows) {
            snapshot.clocks.forEach(flow.snapshots()::restoreClocks);
            flow.finishRestore();
        }
        step();
    }

    /** As in a job with checkpoints. */
    void restoreAndSaveChanges(Snapshot snapshot) {
        checkpoint = new HashMap<>();
        flows.forEach(flow -> flow.snapshots().saveChangesOnly(0));
        for (byte[][] entry : snapshot.keys) {
            flows.get(ownerOf(entry[0])).snapshots().restoreUnchanged(entry[0], entry[1]);
            checkpoint.put(new Key(entry[0]), entry[1]);
        }
        restore(new Snapshot(List.of(), snapshot.clocks));
    }

    void offer(List<?> item, long timestamp) {
        KeyedOperator flow = flows.get(ownerOf(new KeyWriter(Conversions.DEFAULT).canonical(item.get(0))));
        until(() -> flow.offer(item, timestamp) || !step());
    }

    void watermark(long watermark) {
        flows.forEach(flow -> flow.offerWatermark(watermark));
    }

    boolean step() {
        flows.forEach(flow -> flow.advance(KeyedOperator.Firing.ALL, false));
        return true;
    }

    /** Until all that is due has happened. */
    void settle() {
        eachUntil(flow -> flow.advance(KeyedOperator.Firing.ALL, true) && !flow.isBusy());
    }

    Snapshot snapshot() {
        if (checkpoint != null) {
            save(false).keys.forEach(entry -> checkpoint.compute(new Key(entry[0]), (key, old) -> entry[1]));
        }
        Snapshot whole = save(true);
        if (checkpoint != null && !whole.clocks.isEmpty()) {
            assertThat(checkpoint).as("the sum of the changes").hasSameSizeAs(whole.keys);
            whole.keys.forEach(
                    entry -> assertThat(checkpoint.get(new Key(entry[0]))).isEqualTo(entry[1]));
        }
        return whole;
    }

    void endInput() {
        flows.forEach(KeyedOperator::endInput);
    }

    void complete() {
        eachUntil(flow -> flow.complete() && flow.finish());
    }

    long gauge(String name) {
        return metrics.values().get(name);
    }

    @Override
    public void close() {
        pool.close(false);
    }

    private Snapshot save(boolean needsAllKeys) {
        Snapshot snapshot = new Snapshot(new ArrayList<>(), new ArrayList<>());
        eachUntil(flow -> flow.save(new Snapshots.Sink() {
            @Override
            public boolean offerKey(byte[] key, byte[] state) {
                return !outlets.get(flow).refuses(Arrays.asList(key, state), 4)
                        && snapshot.keys.add(new byte[][] {key, state});
            }

            @Override
            public boolean needsAllKeys() {
                return needsAllKeys;
            }

            @Override
            public void endKeys(long keys, long bytes) {}

            @Override
            public boolean offerClocks(long[] clocks) {
                return !outlets.get(flow).refuses(clocks, 2) && snapshot.clocks.add(clocks);
            }
        }));
        return snapshot;
    }

    private int ownerOf(byte[] key) {
        return Math.floorMod(Arrays.hashCode(key), pool.slots().size());
    }

    private void eachUntil(Predicate<KeyedOperator> done) {
        flows.forEach(flow -> until(() -> done.test(flow)));
    }

    private static void until(BooleanSupplier done) {
        if (!done.getAsBoolean()) {
            Waiting.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofNanos(200_000))
                    .until(done::getAsBoolean);
        }
    }

    private final class Outlet implements KeyedOperator.Outlet {
        private long watermark = Long.MIN_VALUE;
        private Object refused;

        /** Jet may have handed a refused item to some receivers, so it has to be offered again before any other. */
        boolean refuses(Object item, int oneIn) {
            assertThat(refused == null || refused.equals(item))
                    .as("%s follows the refused %s", item, refused)
                    .isTrue();
            refused = random.nextInt(oneIn) == 0 ? item : null;
            return refused != null;
        }

        @Override
        public boolean offer(Object input, Object output, long timestamp) {
            if (refuses(Arrays.asList(input, output, timestamp), 20)) {
                return false;
            }
            if (input == null || !((List<?>) input).contains(true)) {
                assertThat(timestamp).as("the timestamp of %s", output).isGreaterThanOrEqualTo(watermark);
            }
            String owner = input == null ? "timer" : String.valueOf(((List<?>) input).get(0));
            return outputs.add((output instanceof ItemFailure ? owner + " failed" : output) + " @" + timestamp);
        }

        @Override
        public boolean offerWatermark(long next) {
            if (refuses(next, 3)) {
                return false;
            }
            assertThat(next).isGreaterThan(watermark);
            watermark = next;
            return true;
        }
    }
}
