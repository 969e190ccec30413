package io.jetsnake.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.Broker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Whole Python programs, against the same in other engines. A referee in Python runs each, and checks its output. */
final class Programs {
    private static final String JETSNAKE = "Jetsnake";
    private static final int MANY_KEYS = Integer.getInteger("keys", 1_000_000);

    private interface Comparison {
        void run(Rival referee) throws Exception;
    }

    private Programs() {}

    static void nexmark() throws Exception {
        streams(List.of("q1", "q2", "q5", "q7", "q11"), Benchmark.peers("Bytewax", "PyFlink"));
    }

    static void kafka() throws Exception {
        streams(List.of("totals"), Benchmark.peers("Quix Streams"));
    }

    static void checkpoints() throws Exception {
        withBroker("streams/checkpoint_referee.py", referee -> {
            if (Benchmark.wants("rate")) {
                checkpointRates(referee, 10_000);
                checkpointRates(referee, MANY_KEYS);
            }
            if (Benchmark.wants("restart")) {
                restarts(referee, Benchmark.peers("Bytewax", "Quix Streams"));
            }
        });
    }

    static void parquet() throws Exception {
        try (Rival referee = new Rival("python", "parquet_models/parquet_referee.py")) {
            List<String> rivals = new ArrayList<>(List.of("bare Python"));
            rivals.addAll(Benchmark.peers("Daft", "PySpark"));
            compare(referee, List.of("forest", "embeddings"), rivals);
        }
    }

    private static void streams(List<String> workloads, List<String> rivals) throws Exception {
        withBroker("streams/stream_referee.py", referee -> compare(referee, workloads, rivals));
    }

    private static void withBroker(String script, Comparison comparison) throws Exception {
        Path directory = Files.createTempDirectory("jetsnake-broker");
        try (Broker broker = new Broker(directory);
                Rival referee = new Rival("python", script, broker.address(), directory.toString())) {
            comparison.run(referee);
        } finally {
            Directories.delete(directory);
        }
    }

    private static void checkpointRates(Rival referee, int keys) throws Exception {
        Rounds<String, JsonNode> rounds = Rounds.cold(
                List.of("disk", "memory"), form -> referee.ask("rate:" + form + ":" + keys + ":" + MANY_KEYS * 3 / 2));
        ToDoubleFunction<JsonNode> rate = run -> run.get("itemsPerSecond").asDouble() / 1000;
        rounds.print(
                keys + " keys: snapshots in a run", run -> run.get("commits").asDouble());
        rounds.print(keys + " keys: thousands of items a second", rate);
        rounds.printRatio("disk", "memory", rate);
    }

    private static void restarts(Rival referee, List<String> rivals) throws Exception {
        Rounds<String, Double> rounds = Rounds.cold(
                withJetsnake(rivals),
                name -> referee.ask("restart:" + name + ":" + MANY_KEYS)
                        .get("seconds")
                        .asDouble());
        rounds.print(MANY_KEYS + " keys: seconds from a restart to the first result", seconds -> seconds);
        rivals.forEach(rival -> rounds.printRatio(JETSNAKE, rival, seconds -> seconds));
    }

    private static List<String> withJetsnake(List<String> rivals) {
        return Stream.concat(Stream.of(JETSNAKE), rivals.stream()).toList();
    }

    private static void compare(Rival referee, List<String> workloads, List<String> rivals) throws Exception {
        List<String> contenders = withJetsnake(rivals);
        for (String workload : workloads.stream().filter(Benchmark::wants).toList()) {
            Rounds<String, Rate> rounds = Rounds.cold(contenders, name -> referee.measure(workload + ":" + name));
            rounds.print(workload + ": thousands of items a second", rate -> rate.itemsPerSecond() / 1000);
            rounds.print(workload + ": CPU seconds for a million items", Rate::cpuSecondsPerMillion);
            rounds.measurements()
                    .forEach((name, rates) ->
                            System.out.println("  " + name + ": " + rates.get(0).form()));
            rivals.stream()
                    .filter(rival -> rounds.median(rival, Rate::itemsPerSecond) > 0)
                    .forEach(rival -> rounds.printRatio(JETSNAKE, rival, Rate::itemsPerSecond));
        }
    }
}
