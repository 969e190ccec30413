package io.jetsnake.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.records.Json;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One entry of {@code workloads.py} as a stage of Jet, in each of three ways.
 *
 * @param batch the official module's maximum; 0 for its default
 */
record Workload(String name, String module, int batch, List<?> inputs, List<?> expected) {
    private static final String HANDLERS = "src/bench/python/handlers/";

    /** The slow service has to be running, since the expected results are computed now. */
    static Map<String, Workload> all() throws Exception {
        Map<String, Workload> workloads = new LinkedHashMap<>();
        try (Rival bare = new Rival("python", "bare.py", "describe")) {
            for (var entry : bare.greeting().properties()) {
                String module = entry.getValue().get("module").asText();
                workloads.put(
                        entry.getKey(),
                        new Workload(
                                entry.getKey(),
                                module,
                                entry.getValue().get("batch").asInt(),
                                values(entry.getValue().get("inputs"), module.equals("vectors")),
                                values(entry.getValue().get("expected"), givesVectors(module))));
            }
        }
        return workloads;
    }

    Throughput trial() {
        return new Throughput(inputs, expected);
    }

    /** With default settings. */
    @SuppressWarnings("unchecked")
    BatchStage<?> jetsnake(BatchStage<?> input) {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFile(HANDLERS + module + ".py");
        return givesVectors(module)
                ? input.apply(PythonTransforms.mapUsingPythonBatch(config, float[].class))
                : ((BatchStage<String>) input).apply(PythonTransforms.mapUsingPythonBatch(config));
    }

    /** It carries only strings, so vectors go as Base64. */
    @SuppressWarnings("unchecked")
    BatchStage<?> official(BatchStage<?> input) {
        var config = new com.hazelcast.jet.python.PythonServiceConfig()
                .setHandlerFile(HANDLERS + module + ".py")
                .setHandlerFunction(
                        givesVectors(module) ? "as_text" : module.equals("calls") ? "blocking" : "transform_list");
        BatchStage<String> strings = module.equals("vectors")
                ? input.map(vector -> toBase64((float[]) vector)).setLocalParallelism(1)
                : (BatchStage<String>) input;
        BatchStage<String> results = strings.apply(
                        batch == 0
                                ? com.hazelcast.jet.python.PythonTransforms.mapUsingPythonBatch(config)
                                : com.hazelcast.jet.python.PythonTransforms.mapUsingPythonBatch(config, batch))
                .setLocalParallelism(1);
        return givesVectors(module) ? results.map(Workload::fromBase64) : results;
    }

    /** Null for work that only Python has the libraries for. */
    FunctionEx<Object, Object> inJava() {
        return switch (module) {
            case "echo_strings" -> item -> Echo.PREFIX + item;
            case "rewrite_json" ->
                item -> {
                    var order = (ObjectNode) Json.MAPPER.readTree((String) item);
                    return order.put(
                                    "total",
                                    order.get("units").asInt()
                                            * order.get("cents").asInt())
                            .toString();
                };
            case "vectors" ->
                item -> {
                    float[] doubled = ((float[]) item).clone();
                    for (int i = 0; i < doubled.length; i++) {
                        doubled[i] *= 2;
                    }
                    return doubled;
                };
            default -> null;
        };
    }

    private static boolean givesVectors(String module) {
        return module.equals("vectors") || module.equals("embeddings");
    }

    private static List<?> values(JsonNode texts, boolean vectors) {
        return texts.valueStream()
                .map(text -> vectors ? fromBase64(text.asText()) : text.asText())
                .toList();
    }

    private static String toBase64(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES).order(ByteOrder.nativeOrder());
        bytes.asFloatBuffer().put(vector);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    private static float[] fromBase64(String text) {
        byte[] bytes = Base64.getDecoder().decode(text);
        float[] vector = new float[bytes.length / Float.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asFloatBuffer().get(vector);
        return vector;
    }
}
