package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Wide records and images through the table decorators, against the fastest of PySpark's forms. */
final class Tables {
    private static final String SPARK = "PySpark";
    private static final int PIXELS = 224 * 224 * 3;

    private Tables() {}

    /** {@code spark_tables_peer.py} makes the same. */
    record Order(
            long i0,
            long i1,
            long i2,
            long i3,
            long i4,
            long i5,
            long i6,
            long i7,
            long i8,
            double d0,
            double d1,
            double d2,
            double d3,
            double d4,
            double d5,
            double d6,
            double d7,
            double d8,
            String country,
            String channel) {
        static Order of(int n) {
            return new Order(
                    n,
                    n + 1,
                    n + 2,
                    n + 3,
                    n + 4,
                    n + 5,
                    n + 6,
                    n + 7,
                    n + 8,
                    n / 2.0,
                    n + 0.5,
                    n + 1.0,
                    n + 1.5,
                    n + 2.0,
                    n + 2.5,
                    n + 3.0,
                    n + 3.5,
                    n + 4.0,
                    n % 3 == 0 ? "NL" : "FR",
                    n % 2 == 0 ? "web" : "store");
        }

        double score() {
            return i1 * d0 + d8;
        }
    }

    static void run(HazelcastInstance member) throws Exception {
        List<Order> orders = IntStream.range(0, 1024).mapToObj(Order::of).toList();
        List<float[]> images = IntStream.range(0, 16).mapToObj(Tables::image).toList();
        try (Rival spark = Benchmark.peers(SPARK).isEmpty() ? null : new Rival("spark", "spark_tables_peer.py")) {
            compare(
                    member,
                    spark,
                    "records",
                    List.of("pandas", "arrow"),
                    orders,
                    orders.stream().map(Order::score).toList());
            compare(
                    member,
                    spark,
                    "images",
                    List.of("numpy"),
                    images,
                    images.stream().map(image -> (double) image[0]).toList());
        }
    }

    private static float[] image(int brightness) {
        float[] pixels = new float[PIXELS];
        Arrays.fill(pixels, brightness);
        return pixels;
    }

    private static void compare(
            HazelcastInstance member,
            Rival spark,
            String workload,
            List<String> libraries,
            List<?> inputs,
            List<Double> expected)
            throws Exception {
        if (!Benchmark.wants(workload)) {
            return;
        }
        List<String> contenders = Stream.concat(libraries.stream(), Benchmark.peers(SPARK).stream())
                .toList();
        Rounds<String, Rate> rounds = Rounds.of(
                contenders,
                name -> name.equals(SPARK)
                        ? spark.measure(workload)
                        : new Throughput(inputs, expected)
                                .measure(
                                        member,
                                        (BatchStage<Object> input) -> input.apply(PythonTransforms.mapUsingPythonBatch(
                                                        config(name), Double.class))
                                                .setLocalParallelism(1)));
        rounds.print(workload + ": thousands a second", rate -> rate.itemsPerSecond() / 1000);
        rounds.print(workload + ": CPU seconds for a million", Rate::cpuSecondsPerMillion);
        if (spark != null) {
            System.out.println("  " + SPARK + ": "
                    + rounds.measurements().get(SPARK).get(0).form());
            libraries.forEach(name -> rounds.printRatio(name, SPARK, Rate::itemsPerSecond));
        }
    }

    private static PythonServiceConfig config(String library) {
        return new PythonServiceConfig()
                .setBaseDir("src/bench/python/handlers")
                .setHandlerModule("decorated_tables")
                .setHandlerFunction("with_" + library);
    }
}
