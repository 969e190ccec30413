package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.support.GeneratedClass;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Properties over random classes, values and batch splits. */
class GeneratedClassesTest extends WithProject {
    private static final Map<Integer, ClassLoader> LOADERS = new ConcurrentHashMap<>();
    private static final List<String> DECORATORS = List.of(
            "", "@jetsnake.per_item", "@jetsnake.pandas_batch", "@jetsnake.arrow_batch", "@jetsnake.polars_batch");

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void anIdentityHandlerReturnsItsInputInEveryFormAndForEverySplit(int seed, @TempDir Path directory)
            throws Exception {
        Random random = new Random(seed);
        List<GeneratedClass> classes = GeneratedClass.compile(directory, random);
        try (URLClassLoader loader = (URLClassLoader) classes.get(0).type().getClassLoader()) {
            LOADERS.put(seed, loader);
            for (GeneratedClass generated : classes) {
                List<Object> items = new ArrayList<>();
                for (int i = 0; i < 60; i++) {
                    items.add(generated.randomInstance(random));
                }
                var config = project.handler("import jetsnake\n" + DECORATORS.get(seed)
                                + "\ndef transform_list(items):\n    return items\n")
                        .setPythonExecutable(Shell.TOOLS + "/bin/python")
                        .setMaxBatchSize(1 << random.nextInt(7));

                List<Object> results = Jobs.newList();
                @SuppressWarnings("unchecked")
                Class<Object> type = (Class<Object>) generated.type();
                Jobs.start(
                                Jobs.member(),
                                items,
                                stage -> stage.apply(PythonTransforms.mapUsingPythonBatch(config, type))
                                        .setLocalParallelism(1),
                                results,
                                new JobConfig().setClassLoaderFactory(() -> LOADERS.get(seed)))
                        .join();
                assertThat(results.stream().map(GeneratedClass::stateOf))
                        .as("%s", generated)
                        .isEqualTo(items.stream().map(GeneratedClass::stateOf).toList());
            }
        }
    }
}
