package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The processor time of the JVM and all its processes while a job waits for its second item. */
final class Idle extends Harness {
    private static final int MILLIS = 8000;

    private Idle() {
        super(2);
    }

    static void run(HazelcastInstance member) throws Exception {
        Rounds<Echo, Double> rounds = Rounds.of(List.of(Echo.JAVA, Echo.JETSNAKE), contender -> {
            Idle trial = new Idle();
            Job job = trial.start(member, contender::after);
            Waiting.await().until(() -> trial.received() == 1);
            Thread.sleep(MILLIS / 4);
            long before = cpuMillis();
            Thread.sleep(MILLIS);
            double share = 100.0 * (cpuMillis() - before) / MILLIS;
            Jobs.cancel(job);
            return share;
        });
        rounds.print("An idle stream, percent of a core", share -> share);
        Rounds.printFigure(
                "percent of a core that Jetsnake adds",
                rounds.median(Echo.JETSNAKE, share -> share) - rounds.median(Echo.JAVA, share -> share));
    }

    @Override
    Object input(long index) {
        return index == 0 ? "only" : null;
    }

    @Override
    void receive(long index, Object result) {
        check(Echo.PREFIX + "only", result);
    }

    private static long cpuMillis() {
        return Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .mapToLong(process ->
                        process.info().totalCpuDuration().orElse(Duration.ZERO).toMillis())
                .sum();
    }
}
