package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.internal.Deadline;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A pool that sizes itself, against fixed local parallelisms and under a load that changes. */
final class Elasticity {
    private static final int MAX = 32;
    private static final String POOL = "setWorkers(1, " + MAX + ")";
    private static final String FLOWER = "5.1,3.5,1.4,0.2";
    private static final int SETTLE_SECONDS = 15;
    private static final int MEASURED_SECONDS = 4;

    private Elasticity() {}

    static void run(HazelcastInstance member) throws Exception {
        int cores = Runtime.getRuntime().availableProcessors();
        compare(member, "spinning", "2664667000", List.of(1, cores, 2 * cores));
        compare(member, "sleeping", FLOWER, List.of(MAX / 2, MAX));
        compare(member, "forest", FLOWER + " setosa", List.of(1, cores, 2 * cores));
        if (Benchmark.wants("steps")) {
            steps(member);
        }
    }

    private static void compare(HazelcastInstance member, String module, String expected, List<Integer> fixed)
            throws Exception {
        if (!Benchmark.wants(module)) {
            return;
        }
        List<String> contenders = Stream.concat(Stream.of(POOL), fixed.stream().map(String::valueOf))
                .toList();
        Rounds<String, Double> rounds = Rounds.of(contenders, contender -> {
            Harness harness = new Harness(Long.MAX_VALUE) {
                @Override
                Object input(long index) {
                    return FLOWER;
                }

                @Override
                void receive(long index, Object result) {
                    check(expected, result);
                }
            };
            boolean pool = contender.equals(POOL);
            Job job = harness.<String>start(
                    member,
                    input -> pool
                            ? input.apply(PythonTransforms.mapUsingPythonBatch(
                                    config(module).setWorkers(1, MAX)))
                            : input.apply(PythonTransforms.mapUsingPythonBatch(config(module)))
                                    .setLocalParallelism(Integer.parseInt(contender)));
            Waiting.await().until(() -> job.getFuture().getNow(null) == null && harness.received() > 0);
            Thread.sleep(1000L * (pool ? SETTLE_SECONDS - MEASURED_SECONDS : 2));
            long before = harness.received();
            long started = System.nanoTime();
            Thread.sleep(1000L * MEASURED_SECONDS);
            double rate = (harness.received() - before) * 1e9 / (System.nanoTime() - started);
            Jobs.cancel(job);
            return rate;
        });
        rounds.print(
                module + ": items a second. The pool's are those of the " + MEASURED_SECONDS + " s that end "
                        + SETTLE_SECONDS + " s after its first result",
                rate -> rate);
        Rounds.printFigure(
                "the pool / the best local parallelism",
                rounds.median(POOL, rate -> rate)
                        / fixed.stream()
                                .mapToDouble(count -> rounds.median(count.toString(), rate -> rate))
                                .max()
                                .orElseThrow());
    }

    /** 60 items a second for 15 s, 600 for 40 s, and 60 again for 30 s. One worker does almost 100. */
    private static void steps(HazelcastInstance member) throws Exception {
        long[] due = Stream.of(evenly(0, 15, 60), evenly(15, 55, 600), evenly(55, 85, 60))
                .flatMapToLong(step -> step)
                .toArray();
        AtomicLong started = new AtomicLong();
        Harness harness = new Harness(due.length) {
            @Override
            Object input(long index) {
                started.compareAndSet(0, System.nanoTime());
                return System.nanoTime() - started.get() >= due[(int) index] ? Long.toString(index) : null;
            }

            @Override
            void receive(long index, Object result) {
                check(Long.toString(index), result);
            }
        };
        Job job = harness.<String>start(
                member,
                input -> input.apply(PythonTransforms.mapUsingPythonBatch(
                                config("sleeping").setWorkers(1, MAX)))
                        .setLocalParallelism(1));
        System.out.println(
                "\nThe load rises tenfold at 15 s and falls back at 55 s. Every result is checked for its place");
        for (long last = 0; !Deadline.isDoneWithin(job.getFuture(), Duration.ofMillis(500)); ) {
            long workers = ProcessHandle.current()
                    .descendants()
                    .filter(process -> process.info().commandLine().orElse("").contains(" worker "))
                    .count();
            if (workers != last && started.get() != 0) {
                System.out.printf(
                        Locale.ROOT, "  %4.1f s: %d workers%n", (System.nanoTime() - started.get()) / 1e9, workers);
                last = workers;
            }
        }
        job.join();
        Harness.check((long) due.length, harness.received());
    }

    private static LongStream evenly(long fromSecond, long toSecond, long rate) {
        return LongStream.range(fromSecond * rate, toSecond * rate).map(index -> index * 1_000_000_000 / rate);
    }

    private static PythonServiceConfig config(String module) {
        return new PythonServiceConfig().setHandlerFile("src/bench/python/handlers/" + module + ".py");
    }
}
