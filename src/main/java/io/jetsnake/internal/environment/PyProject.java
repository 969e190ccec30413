package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlInvalidTypeException;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/**
 * What we need from {@code pyproject.toml}.
 *
 * @param needsPoetry whether it lists its dependencies only in Poetry's own table
 * @param hasUvSources whether it tells uv where its dependencies come from
 */
record PyProject(
        @Nullable String requiresPython, List<String> dependencies, boolean needsPoetry, boolean hasUvSources) {
    static final String FILE = "pyproject.toml";

    static PyProject of(Path project) throws IOException {
        if (!Files.isRegularFile(project.resolve(FILE))) {
            return new PyProject(null, List.of(), false, false);
        }
        TomlTable toml = parse(project.resolve(FILE));
        try {
            // Only the build backend can work out dynamic dependencies, so the project itself is installed.
            boolean dynamic = strings(toml.getArrayOrEmpty("project.dynamic")).contains("dependencies");
            List<String> listed = dynamic ? List.of(".") : strings(toml.getArrayOrEmpty("project.dependencies"));
            Set<String> forPoetry =
                    toml.getTableOrEmpty("tool.poetry.dependencies").keySet();
            return new PyProject(
                    toml.getString("project.requires-python"),
                    listed,
                    listed.isEmpty() && !Set.of("python").containsAll(forPoetry),
                    !listed.isEmpty()
                            && (!toml.getTableOrEmpty("tool.uv.sources").isEmpty()
                                    || Stream.of("index", "index-url", "extra-index-url", "find-links")
                                            .anyMatch(key -> toml.contains("tool.uv." + key))));
        } catch (TomlInvalidTypeException e) {
            throw new PermanentFailure(FILE + " has a value of the wrong type in [project]: " + e.getMessage());
        }
    }

    /** The directory that holds the packages of a project in the src layout. */
    static Optional<Path> sourcesOf(Path project) {
        Path sources = project.resolve("src");
        return Optional.of(sources)
                .filter(directory -> Files.isDirectory(directory)
                        && !Files.exists(directory.resolve("__init__.py"))
                        && Stream.of(FILE, "setup.py", "setup.cfg")
                                .map(project::resolve)
                                .anyMatch(Files::exists));
    }

    void checkPython(Interpreter interpreter) {
        if (requiresPython != null && !VersionSpecifier.allows(requiresPython, interpreter.version())) {
            throw new PermanentFailure(FILE + " requires Python " + requiresPython + ", but " + interpreter.binary()
                    + " is " + interpreter.version() + ". " + Interpreter.HOW_TO_CHOOSE);
        }
    }

    private static List<String> strings(TomlArray array) {
        return IntStream.range(0, array.size()).mapToObj(array::getString).toList();
    }

    static TomlTable parse(Path file) throws IOException {
        TomlParseResult toml = Toml.parse(TextFiles.read(file));
        if (toml.hasErrors()) {
            // The parser's own message may quote the line, and with it a credential.
            throw new PermanentFailure(file.getFileName() + " is not valid TOML at "
                    + toml.errors().get(0).position());
        }
        return toml;
    }
}
