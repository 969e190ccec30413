package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import java.util.Arrays;

/** Time from source to sink at 1,000 items a second. The pace starts once the stage has answered one item. */
final class Latency extends Harness {
    private static final int COUNT = 5000;
    private static final int WARM_UP = 1000;
    private static final long INTERVAL_NANOS = 1_000_000;

    private final long[] sent = new long[COUNT];
    private final long[] latencies = new long[COUNT];
    private volatile long firstAnswer;

    private Latency() {
        super(COUNT);
    }

    static void run(HazelcastInstance member) throws Exception {
        Rounds<Echo, Latency> rounds = Rounds.of(Echo.ALL, contender -> {
            Latency trial = new Latency();
            trial.run(member, contender::after);
            return trial;
        });
        rounds.print("Median latency at 1,000 items a second, ms", Latency::median);
        double java = rounds.median(Echo.JAVA, Latency::median);
        Rounds.printFigure(
                "added to the Java map, Jetsnake / official module",
                (rounds.median(Echo.JETSNAKE, Latency::median) - java)
                        / (rounds.median(Echo.OFFICIAL, Latency::median) - java));
        rounds.print("99th percentile, ms", trial -> trial.percentile(99));
        rounds.printRatio(Echo.JETSNAKE, Echo.OFFICIAL, trial -> trial.percentile(99));
    }

    @Override
    Object input(long index) {
        long now = System.nanoTime();
        if (index > 0 && (firstAnswer == 0 || now - firstAnswer < index * INTERVAL_NANOS)) {
            return null;
        }
        sent[(int) index] = now;
        return Long.toString(index);
    }

    @Override
    void receive(long index, Object result) {
        long now = System.nanoTime();
        latencies[(int) index] = now - sent[(int) index];
        check(Echo.PREFIX + index, result);
        if (index == 0) {
            firstAnswer = now;
        }
    }

    private double median() {
        return percentile(50);
    }

    private double percentile(int percent) {
        long[] sorted = Arrays.stream(latencies).skip(WARM_UP).sorted().toArray();
        return sorted[sorted.length * percent / 100] / 1e6;
    }
}
