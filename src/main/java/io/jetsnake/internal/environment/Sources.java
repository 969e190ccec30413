package io.jetsnake.internal.environment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.project.Archive;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.Fingerprint;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.spec.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Brings a stage's project and extra files onto this member.
 *
 * @param linked collects what was linked rather than uploaded, which may have changed since the last job
 */
record Sources(Setup setup, Cache cache, List<Path> linked) {

    /** Needs no Python, so it can run while the interpreter starts. */
    static void copyProject(Deployment.Plan plan, Path directory, Deadline deadline) throws IOException {
        FileSource project = plan.settings().get(Setting.PROJECT);
        Files.createDirectory(directory);
        if (project.location().isUploaded()) {
            unpack(plan, project, directory, deadline);
            return;
        }
        Path original = onMember(project);
        if (Files.isDirectory(original) != project.name().isEmpty()) {
            throw new PermanentFailure(
                    project.location() + (project.name().isEmpty() ? " is not a directory" : " is not a file"));
        }
        Archive.copy(ProjectFiles.of(original, project.name()), directory, deadline);
    }

    /** Puts each added file into the project directory, under its name. */
    void addFiles() throws IOException {
        for (FileSource file : setup.settings().get(Setting.FILES)) {
            if (Files.exists(setup.directory().project().resolve(file.name()), NOFOLLOW_LINKS)) {
                throw new PermanentFailure("the project already has '" + file.name()
                        + "', which an added file cannot replace. Give it another name, or change it in the project");
            }
            place(file, setup.directory().project());
        }
    }

    /** The entries for {@code PYTHONPATH}. */
    List<Path> addPythonPath() throws IOException {
        List<Path> entries = new ArrayList<>();
        for (FileSource source : setup.settings().get(Setting.PYTHON_PATH)) {
            Path directory = Files.createDirectory(setup.directory().root().resolve("path" + entries.size()));
            Path placed = place(source, directory);
            entries.add(source.name().endsWith(".py") && !Files.isDirectory(placed) ? directory : placed);
        }
        return entries;
    }

    private Path place(FileSource source, Path directory) throws IOException {
        Path target = directory.resolve(source.name());
        if (source.location().isUploaded()) {
            unpack(setup.plan(), source, directory, setup.deadline());
            return target;
        }
        Path original = source.location().kind() == FileLocation.Kind.LOCAL ? onMember(source) : download(source);
        linked.add(original);
        return Files.createSymbolicLink(target, original);
    }

    private Path download(FileSource source) throws IOException {
        String key = new Fingerprint()
                .add("download")
                .add(Objects.requireNonNullElse(
                        source.sha256(), source.location().path()))
                .key();
        Path directory = cache.sealed(key, "the download " + source.location(), entry -> fetch(source, entry))
                .orElse(null);
        if (directory == null) {
            directory = Files.createTempDirectory(setup.directory().root(), "download");
            fetch(source, directory);
        }
        return directory.resolve("file");
    }

    /** In a child process, which can be killed on a cancel and takes the same proxy settings as pip. */
    private void fetch(FileSource source, Path directory) {
        Map<String, String> variables = new HashMap<>(setup.plan().jobVariables());
        variables.put("JETSNAKE_URL", source.location().path()); // Anyone can read a command line.
        variables.put("JETSNAKE_SHA256", Objects.requireNonNullElse(source.sha256(), ""));
        List<String> arguments = List.of(
                setup.interpreter().binary().toString(),
                setup.directory().launcher().toString(),
                "download",
                directory.resolve("file").toString());
        setup.run("the download of " + source.location(), arguments, variables);
    }

    private static void unpack(Deployment.Plan plan, FileSource source, Path directory, Deadline deadline)
            throws IOException {
        try (InputStream archive = plan.attachments().open(requireNonNull(source.attachment()))) {
            Archive.unpack(archive, directory, deadline);
        }
    }

    static Path onMember(FileSource source) {
        Path path = Path.of(source.location().path());
        if (!Files.isReadable(path)) {
            throw new PermanentFailure(
                    source.location() + " does not exist on this member, or its user cannot read it");
        }
        return path;
    }
}
