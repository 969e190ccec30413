package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.client.records.Json;
import io.jetsnake.support.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Every workload with one worker, on every contender. */
final class Workloads {
    private static final String JETSNAKE = "Jetsnake";
    private static final String OFFICIAL = "official module";
    private static final String JAVA = "Java map";
    private static final String BARE = "bare Python";
    private static final String SCALING = "CPU-bound";

    private Workloads() {}

    static void run(HazelcastInstance member) throws Exception {
        Map<String, Rival> rivals = new LinkedHashMap<>();
        Map<String, Map<String, Double>> medians = new LinkedHashMap<>();
        try (Rival service = slowService()) {
            rivals.put(BARE, new Rival("python", "bare.py"));
            if (Boolean.getBoolean("peers")) {
                rivals.put("PySpark", new Rival("spark", "spark_peer.py"));
                rivals.put("PyFlink, process", new Rival("flink", "flink_peer.py", "process"));
                rivals.put("PyFlink, thread", new Rival("flink", "flink_peer.py", "thread"));
            }
            for (Workload workload : Workload.all().values()) {
                if (!workload.name().equals(SCALING) && Benchmark.wants(workload.name())) {
                    medians.put(workload.name(), compare(member, workload, rivals));
                }
            }
        } finally {
            for (Rival rival : rivals.values()) {
                rival.close();
            }
        }
        Path figures = Benchmark.WORK.resolve("throughput.json");
        Json.MAPPER.writeValue(figures.toFile(), medians);
        Path chart = Benchmark.WORK.resolve("throughput.png");
        Shell.run("python3", "src/bench/python/chart.py", figures.toString(), chart.toString())
                .output();
        System.out.println("\nThe chart is in " + chart);
    }

    /** What a second worker adds to a CPU-bound handler, against what a second bare process adds. */
    static void scaling(HazelcastInstance member) throws Exception {
        try (Rival service = slowService();
                Rival one = new Rival("python", "bare.py");
                Rival other = new Rival("python", "bare.py")) {
            Workload workload = Workload.all().get(SCALING);
            List<String> contenders = List.of("1 worker", "2 workers", "1 bare process", "2 bare processes");
            Rounds<String, Double> rounds = Rounds.of(contenders, contender -> {
                int count = contender.startsWith("1") ? 1 : 2;
                if (contender.contains("worker")) {
                    return workload.trial()
                            .measure(member, input -> workload.jetsnake(input).setLocalParallelism(count))
                            .itemsPerSecond();
                }
                if (count == 2) {
                    other.request(SCALING);
                }
                return one.measure(SCALING).itemsPerSecond()
                        + (count == 2 ? other.rate().itemsPerSecond() : 0);
            });
            rounds.print("A CPU-bound handler, items a second", rate -> rate);
            double[] rates = contenders.stream()
                    .mapToDouble(name -> rounds.median(name, rate -> rate))
                    .toArray();
            Rounds.printFigure(
                    "the workers' gain / the bare processes'", (rates[1] / rates[0]) / (rates[3] / rates[2]));
        }
    }

    static Rival slowService() throws IOException {
        return new Rival("python", "slow_service.py", System.getenv("BENCHMARK_SERVICE_PORT"));
    }

    private static Map<String, Double> compare(HazelcastInstance member, Workload workload, Map<String, Rival> rivals)
            throws Exception {
        List<String> contenders = new ArrayList<>(List.of(JETSNAKE));
        contenders.addAll(rivals.keySet());
        contenders.addAll(workload.inJava() == null ? List.of(OFFICIAL) : List.of(OFFICIAL, JAVA));
        contenders.removeIf(name -> !name.equals(JETSNAKE) && !name.matches(System.getProperty("against", ".*")));
        Rounds<String, Rate> rounds = Rounds.of(
                contenders,
                contender -> rivals.containsKey(contender)
                        ? rivals.get(contender).measure(workload.name())
                        : workload.trial()
                                .measure(
                                        member,
                                        input -> stage(workload, contender, input)
                                                .setLocalParallelism(1)));
        rounds.print(workload.name() + ": thousands of items a second", rate -> rate.itemsPerSecond() / 1000);
        rounds.print(workload.name() + ": CPU seconds for a million items", Rate::cpuSecondsPerMillion);
        Map<String, Double> medians = new LinkedHashMap<>();
        for (String contender : contenders) {
            medians.put(contender, rounds.median(contender, Rate::itemsPerSecond));
            String form = rounds.measurements().get(contender).get(0).form();
            if (!contender.equals(JETSNAKE)) {
                Rounds.printFigure(
                        "Jetsnake's rate / " + contender + (form.isEmpty() ? "" : " (" + form + ")"),
                        medians.get(JETSNAKE) / medians.get(contender));
            }
        }
        return medians;
    }

    private static BatchStage<?> stage(Workload workload, String contender, BatchStage<Object> input) {
        return switch (contender) {
            case JETSNAKE -> workload.jetsnake(input);
            case OFFICIAL -> workload.official(input);
            default -> input.map(workload.inJava());
        };
    }
}
