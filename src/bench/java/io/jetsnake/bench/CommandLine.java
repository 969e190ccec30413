package io.jetsnake.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The whole of {@code jetsnake run}, start-up included: through the forest, and in a small heap at two lengths of input. */
final class CommandLine {
    private static final String PIPE =
            "set -o pipefail; seq \"$0\" | JAVA_OPTS=-Xmx256m bin/jetsnake run python-handlers/echo.py "
                    + "| cmp - <(seq \"$0\" | sed s/^/echo-/)";

    private static final int LINES = 2_000_000;
    private static final String STAGE = "the stage alone";
    private static final String RUN = "run";
    private static final String ONE_LINE = "run on one line";

    private CommandLine() {}

    static void run(HazelcastInstance member) throws Exception {
        if (Benchmark.wants("forest")) {
            forest(member);
        }
        if (Benchmark.wants("echo")) {
            echo();
        }
    }

    /** The stage alone is measured once it is warm, between a source and a sink that do next to nothing. */
    private static void forest(HazelcastInstance member) throws Exception {
        Workload forest;
        try (Rival service = Workloads.slowService()) {
            forest = Workload.all().get("forest");
        }
        Path input = Files.write(Benchmark.WORK.resolve("flowers.txt"), repeated(forest.inputs()));
        Path output = Benchmark.WORK.resolve("species.txt");
        Rounds<String, Double> rounds = Rounds.of(List.of(STAGE, RUN, ONE_LINE), contender -> {
            if (contender.equals(STAGE)) {
                return LINES
                        / forest.trial()
                                .measure(member, stage -> forest.jetsnake(stage).setLocalParallelism(1))
                                .itemsPerSecond();
            }
            List<String> command = new ArrayList<>(List.of(
                    "bin/jetsnake", "run", "src/bench/python/handlers/forest.py", "--output", output.toString()));
            command.addAll(contender.equals(RUN) ? List.of("--input", input.toString()) : List.of());
            long started = System.nanoTime();
            Shell.run(Map.of("JAVA_OPTS", ""), forest.inputs().get(0).toString().getBytes(UTF_8), command)
                    .output();
            double seconds = (System.nanoTime() - started) / 1e9;
            List<?> expected = contender.equals(RUN)
                    ? repeated(forest.expected())
                    : forest.expected().subList(0, 1);
            Harness.check(true, expected.equals(Files.readAllLines(output)));
            return seconds;
        });
        rounds.print("Two million lines through the forest, s", seconds -> seconds);
        double stage = rounds.median(STAGE, seconds -> seconds);
        double whole = rounds.median(RUN, seconds -> seconds);
        Rounds.printFigure("run's share of the stage's rate", stage / whole);
        Rounds.printFigure(
                "the same without the time for one line",
                stage / (whole - rounds.median(ONE_LINE, seconds -> seconds)));
    }

    private static List<String> repeated(List<?> lines) {
        return IntStream.range(0, LINES)
                .mapToObj(n -> (String) lines.get(n % lines.size()))
                .toList();
    }

    private static void echo() throws Exception {
        Rounds<String, Double> rounds = Rounds.of(List.of("1000000", "10000000"), lines -> {
            long started = System.nanoTime();
            Shell.run("bash", "-c", PIPE, lines).output();
            return (System.nanoTime() - started) / 1e9;
        });
        rounds.print("jetsnake run in a 256 MB heap, by lines of input, s", seconds -> seconds);
        rounds.printRatio("10000000", "1000000", seconds -> seconds);
    }
}
