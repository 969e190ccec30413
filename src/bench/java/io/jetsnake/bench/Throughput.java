package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import java.util.List;
import java.util.stream.IntStream;

/** Items a second from a source that never runs dry. The first fifth of each job is warm-up. */
final class Throughput extends Harness {
    /** A power of two, so that the harness picks an item without a division. */
    static final int DISTINCT_ITEMS = 1024;

    private final Object[] inputs;
    private final Object[] expected;
    private final long first;
    private final long last;
    private long started;
    private long ended;

    /** The inputs repeat until the count is reached. */
    Throughput(long count, List<?> inputs, List<?> expected) {
        super(count);
        this.inputs = inputs.toArray();
        this.expected = expected.toArray();
        this.first = count / 5;
        this.last = count - 1;
    }

    static void run(HazelcastInstance member) throws Exception {
        echo(member, "16-byte items", "x".repeat(12), 8_000_000);
        echo(member, "1 KiB items", "x".repeat(1020), 1_500_000);
    }

    private static void echo(HazelcastInstance member, String title, String padding, long count) throws Exception {
        List<String> inputs = IntStream.range(0, DISTINCT_ITEMS)
                .mapToObj(i -> (1000 + i) + padding)
                .toList();
        List<String> expected = inputs.stream().map(item -> Echo.PREFIX + item).toList();
        Rounds<Echo, Throughput> rounds = Rounds.of(Echo.ALL, contender -> {
            Throughput trial = new Throughput(count, inputs, expected);
            trial.run(member, contender::after);
            return trial;
        });
        rounds.print(title + ", millions a second", Throughput::millionsPerSecond);
        rounds.printRatio(Echo.JETSNAKE, Echo.OFFICIAL, Throughput::millionsPerSecond);
        rounds.printRatio(Echo.JETSNAKE, Echo.JAVA, Throughput::millionsPerSecond);
    }

    double millionsPerSecond() {
        return (last - first) * 1e3 / (ended - started);
    }

    @Override
    Object input(long index) {
        return inputs[(int) index & (DISTINCT_ITEMS - 1)];
    }

    @Override
    void receive(long index, Object result) {
        check(expected[(int) index & (DISTINCT_ITEMS - 1)], result);
        if (index == first) {
            started = System.nanoTime();
        } else if (index == last) {
            ended = System.nanoTime();
        }
    }
}
