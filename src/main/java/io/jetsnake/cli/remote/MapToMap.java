package io.jetsnake.cli.remote;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.PredicateEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonResult;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes each value that is put into one map through Python, and puts the result into another under the same key. */
public final class MapToMap {
    private MapToMap() {}

    /** Without a map for errors, the first bad record fails the job. */
    public static Pipeline pipeline(
            PythonServiceConfig config, String from, String to, @Nullable String errors, int parallelism) {
        config.<Map.Entry<Object, Object>>setInputFn(Map.Entry::getValue);
        if (errors == null) {
            config.setMaxConsecutiveFailures(0);
        }
        // Updates of one key must not overtake each other on their way through different workers.
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        StreamStage<PythonResult<Map.Entry<Object, Object>, Object>> results = MapEntries.journal(
                        pipeline, from, JournalInitialPosition.START_FROM_OLDEST, parallelism)
                .apply(PythonTransforms.<Map.Entry<Object, Object>, Object>tryMapUsingPython(config, Object.class))
                .setName("python")
                .setLocalParallelism(parallelism);
        results.filter(result -> !result.isFailure())
                .setLocalParallelism(parallelism)
                .filter(new Storable(errors != null))
                .setLocalParallelism(parallelism)
                .writeTo(Sinks.map(to, result -> result.input().getKey(), PythonResult::value));
        if (errors != null) {
            results.filter(PythonResult::isFailure)
                    .writeTo(Sinks.map(
                            errors,
                            result -> result.input().getKey(),
                            result -> requireNonNull(result.error()).details()));
            results.flatMap(new Unstorable()).writeTo(Sinks.map(errors));
        }
        return pipeline;
    }

    private record Storable(boolean keepsFailures)
            implements PredicateEx<PythonResult<Map.Entry<Object, Object>, Object>> {
        @Override
        public boolean testEx(PythonResult<Map.Entry<Object, Object>, Object> result) {
            boolean broken = Surrogates.hasUnpaired(result.value());
            if (broken && !keepsFailures) {
                throw new JetException(
                        "the result for the key " + result.input().getKey() + " " + Surrogates.PROBLEM);
            }
            return !broken;
        }
    }

    private record Unstorable()
            implements FunctionEx<
                    PythonResult<Map.Entry<Object, Object>, Object>, Traverser<Map.Entry<Object, String>>> {
        @Override
        public Traverser<Map.Entry<Object, String>> applyEx(PythonResult<Map.Entry<Object, Object>, Object> result) {
            return Surrogates.hasUnpaired(result.value())
                    ? Traversers.singleton(Map.entry(result.input().getKey(), "its result " + Surrogates.PROBLEM))
                    : Traversers.empty();
        }
    }
}
