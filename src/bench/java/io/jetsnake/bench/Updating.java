package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.PythonTransforms;
import io.jetsnake.RunningStage;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.Wheels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The longest gap between results under a steady load, with an update whose import takes 10 s and without one. */
final class Updating {
    private static final long RATE = 2000;
    private static final long SECONDS = 24;
    private static final long WARM_UP_SECONDS = 2;

    private Updating() {}

    static void run(HazelcastInstance member) throws Exception {
        Path work = Files.createDirectories(Benchmark.WORK.resolve("updates"));
        for (boolean stateful : List.of(false, true)) {
            Rounds<String, Double> rounds = Rounds.of(
                    List.of("with an update", "without"),
                    contender -> longestGap(member, new Project(work), stateful, contender.contains("update")));
            rounds.print(
                    (stateful ? "Stateful, 10,000 keys" : "Stateless") + ": the longest gap between results at " + RATE
                            + " items a second, ms",
                    millis -> millis);
            rounds.printRatio("with an update", "without", millis -> millis);
        }
        Directories.delete(work);
    }

    private static double longestGap(HazelcastInstance member, Project project, boolean stateful, boolean update)
            throws Exception {
        String handler = stateful
                ? "def transform_list(items, states):\n    for state in states:\n        state.value = (state.value or 0) + 1\n    return [f'{item} {state.value}' for item, state in zip(items, states)]\nDISTINCT_KEYS = True\n"
                : "def transform_list(items):\n    return [f'{item} {item // 10_000 + 1}' for item in items]\n";
        long[] times = new long[3]; // The first input's, the latest result's, and the longest gap.
        Harness harness = new Harness(RATE * SECONDS) {
            @Override
            Object input(long index) {
                times[0] = times[0] == 0 ? System.nanoTime() : times[0];
                return System.nanoTime() - times[0] >= index * 1_000_000_000 / RATE ? index : null;
            }

            @Override
            void receive(long index, Object result) {
                check(index + " " + (index / 10_000 + 1), result);
                long now = System.nanoTime();
                times[2] = index > RATE * WARM_UP_SECONDS ? Math.max(times[2], now - times[1]) : 0;
                times[1] = now;
            }
        };
        var config = project.handler(handler).setUpdatable(true);
        Job job = harness.<Long>start(
                member,
                input -> input.apply(
                                stateful
                                        ? PythonTransforms.<Long, String>mapStatefulUsingPythonBatch(
                                                item -> item % 10_000, config, String.class)
                                        : PythonTransforms.<Long, String>mapUsingPythonBatch(config, String.class))
                        .setName("score")
                        .setLocalParallelism(1));
        Waiting.await().until(() -> harness.received() > RATE * WARM_UP_SECONDS);
        if (update) { // The wheel is new each time, so it is installed and not found in the cache.
            project.file(
                            "wheels/" + Wheels.fileName("model", "1"),
                            Wheels.of("model", "1", UUID.randomUUID().toString()))
                    .file("requirements.txt", "model");
            RunningStage.of(member, job, "score")
                    .update(project.handler(handler + "import model, time\ntime.sleep(10)")
                            .setWheelDir("wheels"))
                    .join();
            Harness.check(true, harness.received() < RATE * (SECONDS - 1));
        }
        job.join();
        Harness.check(RATE * SECONDS, harness.received());
        return times[2] / 1e6;
    }
}
