package io.jetsnake.support;

import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.PythonTransforms.tryMapUsingPythonBatch;

import io.jetsnake.PythonResult;
import io.jetsnake.PythonServiceConfig;
import java.util.List;

/** Sends values through one real worker, in order. */
public final class Crossing {
    private Crossing() {}

    public static <T, R> List<R> map(PythonServiceConfig config, List<T> items, Class<R> type) {
        return Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.apply(mapUsingPythonBatch(config, type)).setLocalParallelism(1));
    }

    /** Each item's value, or the message of its failure. */
    public static <T, R> List<Object> outcomes(PythonServiceConfig config, List<T> items, Class<R> type) {
        List<PythonResult<T, R>> results = Jobs.run(
                Jobs.member(),
                items,
                stage -> stage.apply(tryMapUsingPythonBatch(config, type)).setLocalParallelism(1));
        return results.stream()
                .map(result -> result.isFailure() ? result.error().message() : (Object) result.value())
                .toList();
    }
}
