package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.pipeline.GeneralStage;
import io.jetsnake.PythonError;
import io.jetsnake.PythonResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Splits what a handler has made of a map's entries into results and errors, each under its entry's key. */
public final class Outcomes {
    private Outcomes() {}

    /** Returns the results, for {@link MapEntries#writeTo}. Without a map for errors, the first one fails the job. */
    public static GeneralStage<Object> split(
            GeneralStage<PythonResult<Map.Entry<Object, Object>, Object>> stage,
            @Nullable String errorMap,
            int parallelism) {
        GeneralStage<Map.Entry<Object, Object>> outcomes =
                stage.map(new OutcomeOfEntry()).setName("outcomes").setLocalParallelism(parallelism);
        if (errorMap != null) {
            MapSinks.write(outcomes.map(new ErrorOnly()).setName("errors").setLocalParallelism(parallelism), errorMap);
        }
        return outcomes.map(new ResultOnly(errorMap != null)).setName("results").setLocalParallelism(parallelism);
    }

    /** What the handler gets. */
    public record ValueOfEntry() implements FunctionEx<Map.Entry<Object, Object>, Object> {
        @Override
        public Object applyEx(Map.Entry<Object, Object> entry) {
            return entry.getValue();
        }
    }

    private record OutcomeOfEntry()
            implements FunctionEx<PythonResult<Map.Entry<Object, Object>, Object>, Map.Entry<Object, Object>> {
        @Override
        public Map.Entry<Object, Object> applyEx(PythonResult<Map.Entry<Object, Object>, Object> result) {
            return Util.entry(result.input().getKey(), Surrogates.outcomeOf(result));
        }
    }

    private record ErrorOnly() implements FunctionEx<Map.Entry<Object, Object>, Map.Entry<Object, String>> {
        @Override
        public Map.@Nullable Entry<Object, String> applyEx(Map.Entry<Object, Object> outcome) {
            return outcome.getValue() instanceof PythonError error
                    ? Util.entry(outcome.getKey(), error.details())
                    : null;
        }
    }

    private record ResultOnly(boolean errorsAreKept) implements FunctionEx<Map.Entry<Object, Object>, Object> {
        @Override
        public @Nullable Object applyEx(Map.Entry<Object, Object> outcome) {
            if (!(outcome.getValue() instanceof PythonError error)) {
                return List.of(outcome.getKey(), outcome.getValue(), true);
            }
            if (!errorsAreKept) {
                throw new JetException(
                        "the entry with the key " + outcome.getKey() + " has failed: " + error.details());
            }
            return null;
        }
    }
}
