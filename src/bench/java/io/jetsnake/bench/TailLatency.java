package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * The forest at 80% of the peak rate that the same contender has just shown. An item's time counts from when it was due,
 * so a source that is held back hides nothing.
 */
final class TailLatency extends Throughput {
    private static final String JETSNAKE = "Jetsnake";
    private static final String OFFICIAL = "official module";
    private static final double LOAD = 0.8;
    private static final int WARM_UP_SECONDS = 2;
    private static final int MEASURED_SECONDS = 6;
    private static final int SAMPLE = 16;

    private final double rate;
    private final long[] latencies;
    private volatile long firstAnswer;

    private TailLatency(Workload forest, double rate) {
        super(forest.inputs(), forest.expected());
        this.rate = rate;
        this.latencies = new long[(int) (rate * (WARM_UP_SECONDS + MEASURED_SECONDS) / SAMPLE)];
    }

    static void run(HazelcastInstance member) throws Exception {
        Workload forest;
        try (Rival service = Workloads.slowService()) {
            forest = Workload.all().get("forest");
        }
        Rounds<String, TailLatency> rounds = Rounds.of(List.of(JETSNAKE, OFFICIAL), contender -> {
            Function<BatchStage<Object>, BatchStage<?>> stage =
                    input -> (contender.equals(JETSNAKE) ? forest.jetsnake(input) : forest.official(input))
                            .setLocalParallelism(1);
            TailLatency trial = new TailLatency(
                    forest, LOAD * forest.trial().measure(member, stage).itemsPerSecond());
            Job job = trial.start(member, stage);
            Waiting.await()
                    .until(() -> job.getFuture().getNow(null) == null
                            && trial.received() > (long) SAMPLE * trial.latencies.length);
            Jobs.cancel(job);
            return trial;
        });
        rounds.print("The forest at 80% of its peak: thousands of items a second", trial -> trial.rate / 1000);
        rounds.print("Median latency, ms", trial -> trial.percentile(50));
        rounds.print("99th percentile, ms", trial -> trial.percentile(99));
        rounds.printRatio(JETSNAKE, OFFICIAL, trial -> trial.percentile(99));
    }

    @Override
    Object input(long index) {
        return index > 0 && (firstAnswer == 0 || System.nanoTime() < due(index)) ? null : super.input(index);
    }

    @Override
    void receive(long index, Object result) {
        super.receive(index, result);
        if (index == 0) {
            firstAnswer = System.nanoTime();
        } else if (index % SAMPLE == 0 && index / SAMPLE < latencies.length) {
            latencies[(int) (index / SAMPLE)] = System.nanoTime() - due(index);
        }
    }

    /** In bursts of a millisecond. A source that has one item at every call never parks, and takes a core to itself. */
    private long due(long index) {
        return firstAnswer + 1_000_000 * (long) (index * 1e3 / rate);
    }

    private double percentile(int percent) {
        long[] sorted = Arrays.stream(latencies)
                .skip((long) (rate * WARM_UP_SECONDS / SAMPLE))
                .sorted()
                .toArray();
        return sorted[sorted.length * percent / 100] / 1e6;
    }
}
