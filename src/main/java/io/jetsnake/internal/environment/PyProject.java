package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlInvalidTypeException;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** What we need from {@code pyproject.toml} and {@code uv.lock}. */
record PyProject(@Nullable String requiresPython, List<String> dependencies) {
    static final String FILE = "pyproject.toml";
    static final String LOCK_FILE = "uv.lock";

    static PyProject of(Path project) throws IOException {
        if (!Files.isRegularFile(project.resolve(FILE))) {
            return new PyProject(null, List.of());
        }
        TomlTable toml = parse(project.resolve(FILE));
        try {
            // Only the build backend can work out dynamic dependencies, so the project itself is installed.
            boolean dynamic = strings(toml.getArrayOrEmpty("project.dynamic")).contains("dependencies");
            return new PyProject(
                    toml.getString("project.requires-python"),
                    dynamic ? List.of(".") : strings(toml.getArrayOrEmpty("project.dependencies")));
        } catch (TomlInvalidTypeException e) {
            throw new PermanentFailure(FILE + " has a value of the wrong type in [project]: " + e.getMessage());
        }
    }

    /** The local wheels, projects and indexes that the lock file installs from, other than the project itself. */
    static List<String> lockedPaths(Path project) throws IOException {
        List<String> paths = new ArrayList<>();
        for (Object locked :
                parse(project.resolve(LOCK_FILE)).getArrayOrEmpty("package").toList()) {
            TomlTable source = ((TomlTable) locked).getTableOrEmpty("source");
            Stream.of("path", "directory", "editable", "registry")
                    .map(source::getString)
                    .filter(path -> path != null && !path.equals(".") && !path.contains("://"))
                    .forEach(paths::add);
        }
        return paths.stream().distinct().toList();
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

    private static TomlTable parse(Path file) throws IOException {
        TomlParseResult toml = Toml.parse(TextFiles.read(file));
        if (toml.hasErrors()) {
            // The parser's own message may quote the line, and with it a credential.
            throw new PermanentFailure(file.getFileName() + " is not valid TOML at "
                    + toml.errors().get(0).position());
        }
        return toml;
    }
}
