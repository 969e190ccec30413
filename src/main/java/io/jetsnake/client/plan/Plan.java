package io.jetsnake.client.plan;

import io.jetsnake.PythonServiceConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as a graph.
 *
 * @param nodes each after the ones that it reads
 * @param hasBatches whether one of Jet's items may hold several of the user's
 * @param isOrdered whether one key's items keep their order in a stream. Then no stage has more processors than the one before.
 */
public record Plan(List<Node> nodes, boolean hasBatches, boolean isStream, boolean isOrdered) {
    boolean has(Class<? extends Node> kind) {
        return nodes.stream().anyMatch(kind::isInstance);
    }

    /** Passes each value that is put into one map through a handler, and puts the result into another under the same key. */
    public static Plan mapToMap(
            PythonServiceConfig config, String from, String to, @Nullable String errors, int parallelism) {
        return new Plan(
                List.of(
                        new Node.ReadJournal("from", from, true, parallelism),
                        new Node.MapValues("python", "from", parallelism, config, errors),
                        new Node.WriteMap("to", "python", to)),
                false,
                true,
                true);
    }
}
