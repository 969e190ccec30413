package io.jetsnake.client.plan;

import io.jetsnake.PythonServiceConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as a graph.
 *
 * @param nodes each after the ones that it reads
 * @param hasParcels whether one of Jet's items may hold several of the user's
 */
public record Plan(List<Node> nodes, boolean hasParcels) {
    /** Passes each value that is put into one map through a handler, and puts the result into another under the same key. */
    public static Plan mapToMap(
            PythonServiceConfig config, String from, String to, @Nullable String errors, int parallelism) {
        return new Plan(
                List.of(
                        new Node.ReadJournal("from", from, true, true, parallelism),
                        new Node.MapValues("python", "from", parallelism, config, errors),
                        new Node.WriteMap("to", "python", to)),
                false);
    }
}
