package io.jetsnake.internal.environment;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.TextFiles;
import io.jetsnake.internal.process.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlTable;

/** A lock file that we install from, with uv. */
enum LockFile {
    UV("uv.lock"),
    STANDARD("pylock.toml");

    private static final String POETRY_EXPORT = "poetry export -o requirements.txt";
    private static final Map<String, String> EXPORTS = Map.of(
            "Pipfile.lock", "pipenv requirements > requirements.txt", "pdm.lock", "pdm export -o requirements.txt");

    final String fileName;

    LockFile(String fileName) {
        this.fileName = fileName;
    }

    /** For a project without a requirements.txt. Throws or warns if it states versions in a form that we cannot install. */
    static @Nullable LockFile of(Path project, PyProject pyProject, Logs logs) throws IOException {
        for (LockFile lock : values()) {
            if (Files.exists(project.resolve(lock.fileName))) {
                return lock;
            }
        }
        Path init = project.resolve("init.sh");
        if ((Files.exists(project.resolve("poetry.lock")) || pyProject.needsPoetry())
                && !(Files.isRegularFile(init) && TextFiles.read(init).contains("poetry"))) {
            throw new PermanentFailure("Poetry manages this project's dependencies, and members do not run it. Write "
                    + "them down with '" + POETRY_EXPORT + "', which needs poetry-plugin-export. If there is nothing "
                    + "to install, add an empty requirements.txt");
        }
        EXPORTS.forEach((name, command) -> {
            if (Files.exists(project.resolve(name))) {
                logs.warning(name + " is not read. To install its versions, run '" + command + "'");
            }
        });
        return null;
    }

    /** The local wheels, projects and indexes that it installs from. */
    List<String> localPaths(Path project) throws IOException {
        Stream<@Nullable String> paths = this == UV
                ? packages(project)
                        .flatMap(locked -> Stream.of("path", "directory", "editable", "registry")
                                .map(locked.getTableOrEmpty("source")::getString))
                        .filter(path -> !".".equals(path)) // The project itself is not installed.
                : packages(project)
                        .flatMap(locked -> Stream.concat(
                                Stream.of("directory", "archive", "sdist").map(locked::getTableOrEmpty),
                                tables(locked, "wheels")))
                        .map(source -> source.getString("path"));
        return paths.filter(Objects::nonNull)
                .filter(path -> !path.contains("://"))
                .distinct()
                .toList();
    }

    /** The URLs of those that a uv.lock was made against. */
    List<String> indexes(Path project) {
        try {
            return packages(project)
                    .map(locked -> locked.getString("source.registry", () -> ""))
                    .filter(url -> url.contains("://"))
                    .distinct()
                    .toList();
        } catch (IOException e) {
            throw new Failure("cannot read " + fileName + ": " + e, e);
        }
    }

    /** Such an install points into one job's copy of the project. */
    boolean hasEditable(Path project) throws IOException {
        return this == STANDARD
                && packages(project).anyMatch(locked -> locked.getBoolean("directory.editable", () -> false));
    }

    private Stream<TomlTable> packages(Path project) throws IOException {
        return tables(PyProject.parse(project.resolve(fileName)), this == UV ? "package" : "packages");
    }

    private static Stream<TomlTable> tables(TomlTable parent, String name) {
        return parent.getArrayOrEmpty(name).toList().stream()
                .filter(TomlTable.class::isInstance)
                .map(TomlTable.class::cast);
    }
}
