package io.jetsnake.client.plan;

import io.jetsnake.PythonServiceConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job as a graph.
 *
 * @param nodes each after the ones that it reads. It has an {@code id}, a {@code kind} that {@link PlanCompiler} knows, and the
 *     ids of its {@code inputs}.
 * @param hasBatches whether one of Jet's items may hold several of the user's
 * @param isOrdered whether one key's items keep their order in a stream. Then no stage has more processors than the one before.
 */
public record Plan(List<PlanDocument> nodes, boolean hasBatches, boolean isStream, boolean isOrdered) {
    boolean has(String... kinds) {
        return nodes.stream().anyMatch(node -> List.of(kinds).contains(node.text("kind")));
    }

    /** Passes each value that is put into one map through a handler, and puts the result into another under the same key. */
    public static Plan mapToMap(
            PythonServiceConfig config, String from, String to, @Nullable String errors, int parallelism) {
        Map<String, Object> python =
                Map.of("config", config, "errors", errors == null ? "" : errors, "parallelism", parallelism);
        return new Plan(
                List.of(
                        node(
                                "from",
                                "read_journal",
                                Map.of("map", from, "from_oldest", true, "parallelism", parallelism)),
                        node("python", "map_values", python, "from"),
                        node("to", "write_map", Map.of("map", to), "python")),
                false,
                true,
                true);
    }

    static PlanDocument node(String id, String kind, Map<String, ?> fields, String... inputs) {
        Map<String, Object> all = new HashMap<>(fields);
        all.putAll(Map.of("id", id, "kind", kind, "inputs", List.of(inputs)));
        return new PlanDocument(all);
    }
}
