package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the operator has decided for this member.
 *
 * @param properties the member's properties; the JVM's stand behind them
 * @param variables the member's environment
 */
public record MemberSettings(
        Function<String, @Nullable String> properties, Map<String, String> variables, boolean uploadEnabled) {

    static final String PROJECT_ROOTS = "jetsnake.project.roots";

    private static final String CACHE_MEGABYTES = "jetsnake.cache.max.mb";
    private static final String DEFAULT_CACHE_MEGABYTES = "20480";

    String python() {
        return property("jetsnake.python").or(() -> variable("JETSNAKE_PYTHON")).orElse("python3");
    }

    String uv() {
        return property("jetsnake.uv").orElse("uv");
    }

    List<Path> localDirectories() {
        return variable("JETSNAKE_LOCAL_DIRS")
                .or(() -> property("jetsnake.local.dirs"))
                .map(MemberSettings::paths)
                .orElseGet(() ->
                        List.of(Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath()));
    }

    List<Path> projectRoots() {
        return property(PROJECT_ROOTS).map(MemberSettings::paths).orElse(List.of());
    }

    long maxCacheBytes() {
        String value = property(CACHE_MEGABYTES).orElse(DEFAULT_CACHE_MEGABYTES);
        if (!value.matches("\\d{1,12}")) {
            throw new PermanentFailure(
                    "the member property " + CACHE_MEGABYTES + " must be a whole number, but is '" + value + "'");
        }
        return Long.parseLong(value) << 20;
    }

    private Optional<String> property(String name) {
        return nonBlank(properties.apply(name)).or(() -> nonBlank(System.getProperty(name)));
    }

    private Optional<String> variable(String name) {
        return nonBlank(variables.get(name));
    }

    private static Optional<String> nonBlank(@Nullable String value) {
        return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
    }

    private static List<Path> paths(String list) {
        return Arrays.stream(list.split(","))
                .filter(path -> !path.isBlank())
                .map(path -> Path.of(path.strip()).toAbsolutePath())
                .toList();
    }
}
