package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonResult;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.List;
import java.util.stream.IntStream;

/** Records of ten numbers in, their sum out. */
final class Typed {
    private static final String FRAMES = "src/bench/python/frames.py";
    private static final String JSON = "official module, JSON";
    private static final String MAP = "Jetsnake map";
    private static final String TRY_MAP = "Jetsnake tryMap";

    private Typed() {}

    record Reading(int a, int b, long c, long d, double e, double f, double g, double h, double i, double j) {
        static Reading of(int n) {
            return new Reading(n, -n, 3L * n, 7, n / 2.0, n / 4.0, n / 8.0, 0.5, 1.25, n + 0.75);
        }

        double sum() {
            return a + b + c + d + e + f + g + h + i + j;
        }

        /** By hand, so that no library's cost counts against the official module. */
        String json() {
            return "{\"a\":" + a + ",\"b\":" + b + ",\"c\":" + c + ",\"d\":" + d + ",\"e\":" + e + ",\"f\":" + f
                    + ",\"g\":" + g + ",\"h\":" + h + ",\"i\":" + i + ",\"j\":" + j + "}";
        }
    }

    static void run(HazelcastInstance member) throws Exception {
        var frames = new PythonServiceConfig().setHandlerFile(FRAMES).setHandlerFunction("from_records");
        Rounds<String, Rate> rounds = measure(member, List.of(JSON, MAP, TRY_MAP), frames);
        rounds.print("Records of ten numbers into a DataFrame, millions a second", Typed::millionsPerSecond);
        rounds.printRatio(MAP, JSON, Typed::millionsPerSecond);
        rounds.printRatio(TRY_MAP, MAP, Typed::millionsPerSecond);

        rounds = measure(
                member, List.of(MAP, TRY_MAP), new PythonServiceConfig().setHandlerFile("src/bench/python/rows.py"));
        rounds.print("The same records as dicts, millions a second", Typed::millionsPerSecond);
        rounds.printRatio(TRY_MAP, MAP, Typed::millionsPerSecond);
    }

    private static Rounds<String, Rate> measure(
            HazelcastInstance member, List<String> contenders, PythonServiceConfig config) throws Exception {
        List<Reading> inputs = IntStream.range(0, 1024).mapToObj(Reading::of).toList();
        List<Double> expected = inputs.stream().map(Reading::sum).toList();
        return Rounds.of(
                contenders,
                contender -> new Throughput(inputs, expected)
                        .measure(
                                member,
                                (BatchStage<Reading> stage) ->
                                        stages(stage, contender, config).setLocalParallelism(1)));
    }

    private static double millionsPerSecond(Rate rate) {
        return rate.itemsPerSecond() / 1e6;
    }

    private static BatchStage<Double> stages(BatchStage<Reading> input, String contender, PythonServiceConfig config) {
        return switch (contender) {
            case MAP ->
                input.apply(PythonTransforms.mapUsingPythonBatch(config, Double.class))
                        .setLocalParallelism(1)
                        .map(sum -> sum);
            case TRY_MAP ->
                input.apply(PythonTransforms.tryMapUsingPythonBatch(config, Double.class))
                        .setLocalParallelism(1)
                        .map(PythonResult::value);
            default ->
                input.map(Reading::json)
                        .setLocalParallelism(1)
                        .apply(com.hazelcast.jet.python.PythonTransforms.mapUsingPythonBatch(
                                new com.hazelcast.jet.python.PythonServiceConfig()
                                        .setHandlerFile(FRAMES)
                                        .setHandlerFunction("from_json")))
                        .setLocalParallelism(1)
                        .map(Double::valueOf);
        };
    }
}
