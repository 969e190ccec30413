package io.jetsnake.bench;

import io.jetsnake.internal.Directories;
import io.jetsnake.support.Broker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Whole Python programs, against the same in other engines. A referee in Python runs each, and checks its output. */
final class Programs {
    private static final String JETSNAKE = "Jetsnake";

    private Programs() {}

    static void nexmark() throws Exception {
        streams(List.of("q1", "q2", "q5", "q7", "q11"), Benchmark.peers("Bytewax", "PyFlink"));
    }

    static void kafka() throws Exception {
        streams(List.of("totals"), Benchmark.peers("Quix Streams"));
    }

    static void parquet() throws Exception {
        try (Rival referee = new Rival("python", "parquet_models/parquet_referee.py")) {
            List<String> rivals = new ArrayList<>(List.of("bare Python"));
            rivals.addAll(Benchmark.peers("Daft", "PySpark"));
            compare(referee, List.of("forest", "embeddings"), rivals);
        }
    }

    private static void streams(List<String> workloads, List<String> rivals) throws Exception {
        Path directory = Files.createTempDirectory("jetsnake-broker");
        try (Broker broker = new Broker(directory);
                Rival referee =
                        new Rival("python", "streams/stream_referee.py", broker.address(), directory.toString())) {
            compare(referee, workloads, rivals);
        } finally {
            Directories.delete(directory);
        }
    }

    private static void compare(Rival referee, List<String> workloads, List<String> rivals) throws Exception {
        List<String> contenders =
                Stream.concat(Stream.of(JETSNAKE), rivals.stream()).toList();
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
