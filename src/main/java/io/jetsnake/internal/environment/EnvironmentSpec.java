package io.jetsnake.internal.environment;

import io.jetsnake.internal.project.FileSource;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that concern a stage's set-up.
 *
 * @param prebuilt the directory of an environment on the members, to use as it is
 * @param wheelDir a directory in the project to install from, in place of an index
 * @param gpusPerWorker 0 to leave the GPUs alone
 */
public record EnvironmentSpec(
        FileSource project,
        List<FileSource> pythonPath,
        List<FileSource> files,
        Map<String, String> variables,
        @Nullable String python,
        @Nullable String prebuilt,
        boolean installWithUv,
        @Nullable String wheelDir,
        CacheUse cacheUse,
        int gpusPerWorker)
        implements Serializable {

    public enum CacheUse {
        USE,
        REFRESH,
        BYPASS
    }

    public EnvironmentSpec {
        pythonPath = List.copyOf(pythonPath);
        files = List.copyOf(files);
        variables = Map.copyOf(variables);
    }

    public List<FileSource> sources() {
        return Stream.of(List.of(project), pythonPath, files)
                .flatMap(List::stream)
                .toList();
    }

    public EnvironmentSpec withSources(UnaryOperator<FileSource> change) {
        return new EnvironmentSpec(
                change.apply(project),
                pythonPath.stream().map(change).toList(),
                files.stream().map(change).toList(),
                variables,
                python,
                prebuilt,
                installWithUv,
                wheelDir,
                cacheUse,
                gpusPerWorker);
    }
}
