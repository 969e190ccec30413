package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What many keys cost, each with a short string as its key and a number as its value. */
final class StateSizes {
    private static final long HEAP_FOR_TEN_MILLION = 6L << 30;

    private record Costs(double heap, double snapshotHeap, double snapshotSeconds, double loadSeconds) {}

    private StateSizes() {}

    static void run(HazelcastInstance member) throws Exception {
        boolean fits = Runtime.getRuntime().maxMemory() >= HEAP_FOR_TEN_MILLION;
        System.out.print(fits ? "" : "\nTen million keys are left out. They need JAVA_OPTS=-Xmx8g.\n");
        Rounds<Integer, Costs> rounds =
                Rounds.of(fits ? List.of(1_000_000, 10_000_000) : List.of(1_000_000), keys -> measure(member, keys));
        rounds.print("Heap of the state in MB, by the number of keys", costs -> costs.heap / 1e6);
        rounds.print("Heap of one snapshot in MB", costs -> costs.snapshotHeap / 1e6);
        rounds.print("Seconds to suspend the job, which takes a snapshot", Costs::snapshotSeconds);
        rounds.print("Seconds to make the keys", Costs::loadSeconds);
    }

    private static Costs measure(HazelcastInstance member, int keys) {
        Harness harness = new Harness(Long.MAX_VALUE) {
            @Override
            JobConfig jobConfig() {
                return new JobConfig()
                        .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                        .setSnapshotIntervalMillis(3_600_000);
            }

            @Override
            Object input(long index) {
                return index < keys ? Map.entry("key-" + index, 1000 + index) : null;
            }

            @Override
            void receive(long index, Object result) {
                check(1000 + index, result);
            }
        };
        long empty = usedHeap();
        long started = System.nanoTime();
        Job job = harness.start(member, StateRates.stage(StateRates.config("sum_of_list")));
        Waiting.await().until(() -> harness.received() == keys);
        double loadSeconds = (System.nanoTime() - started) / 1e9;
        long loaded = usedHeap();

        started = System.nanoTime();
        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        double snapshotSeconds = (System.nanoTime() - started) / 1e9;
        long suspended = usedHeap();

        Jobs.cancel(job);
        Waiting.await().pollInterval(Duration.ofSeconds(1)).until(() -> usedHeap() - empty < (suspended - empty) / 10);
        return new Costs(loaded - empty, suspended - empty, snapshotSeconds, loadSeconds);
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
