package io.jetsnake.internal.project;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jgit.ignore.FastIgnoreRule;

/** Chooses the files that make up a project. */
public final class ProjectFiles {
    private static final String IGNORE_FILE = ".jetsnakeignore";
    private static final Set<String> SKIPPED_DIRECTORIES =
            Set.of(".git", ".hg", ".svn", ".bzr", "__pycache__", ".jetsnake");

    private final List<Entry> entries = new ArrayList<>();
    private final Set<Path> ancestors = new HashSet<>();

    private ProjectFiles() {}

    /**
     * A file or directory to copy.
     *
     * @param name its path in the copy, with forward slashes
     */
    public record Entry(String name, Path source, boolean directory, boolean executable, long size) {}

    /**
     * A file or a directory tree under the given name, parents first. With an empty name, a directory's contents stand
     * at the top. Links stand for what they point to.
     */
    public static List<Entry> of(Path root, String name) throws IOException {
        ProjectFiles files = new ProjectFiles();
        if (!Files.isDirectory(root)) {
            files.addFile(root, name);
        } else if (name.isEmpty()) {
            files.addContents(root, "", List.of());
        } else {
            files.entries.add(new Entry(name, root, true, false, 0));
            files.addContents(root, name + "/", List.of());
        }
        return files.entries;
    }

    private void addContents(Path directory, String prefix, List<Rule> inherited) throws IOException {
        Path real = directory.toRealPath();
        if (!ancestors.add(real)) {
            throw new Failure("the link " + directory + " leads back to a directory that contains it. "
                    + "Remove it, or list it in " + IGNORE_FILE);
        }
        List<Rule> rules = withRulesOf(directory, prefix, inherited);
        List<Path> children;
        try (Stream<Path> listing = Files.list(directory)) {
            children = listing.sorted().toList();
        }
        for (Path child : children) {
            String name = prefix + child.getFileName();
            boolean isDirectory = Files.isDirectory(child);
            if (isIgnored(name, isDirectory, rules) || staysHome(child, isDirectory)) {
                continue;
            }
            if (isDirectory) {
                entries.add(new Entry(name, child, true, false, 0));
                addContents(child, name + "/", rules);
            } else if (Files.isRegularFile(child)) {
                addFile(child, name);
            } else if (!Files.exists(child)) {
                throw new Failure("the link " + child + " points to nothing. Mend it, or list it in " + IGNORE_FILE);
            }
        }
        ancestors.remove(real);
    }

    private void addFile(Path file, String name) throws IOException {
        PosixFileAttributeView posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        // Windows has no execute bit, so there a script is known by its name.
        boolean executable = posix == null
                ? name.endsWith(".sh")
                : posix.readAttributes().permissions().contains(PosixFilePermission.OWNER_EXECUTE);
        entries.add(new Entry(name, file, false, executable, Files.size(file)));
    }

    /** Whether it is left out of every project, whatever the ignore file says. */
    public static boolean staysHome(Path path, boolean isDirectory) {
        String name = String.valueOf(path.getFileName());
        if (!isDirectory) {
            return name.startsWith(".");
        }
        return SKIPPED_DIRECTORIES.contains(name)
                || Files.isRegularFile(path.resolve("pyvenv.cfg"))
                || Files.isDirectory(path.resolve("conda-meta"));
    }

    private static List<Rule> withRulesOf(Path directory, String prefix, List<Rule> inherited) throws IOException {
        Path file = directory.resolve(IGNORE_FILE);
        if (!Files.isRegularFile(file)) {
            return inherited;
        }
        Stream<Rule> own = TextFiles.read(file)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> new Rule(prefix, new FastIgnoreRule(line)));
        return Stream.concat(inherited.stream(), own).toList();
    }

    /** The last rule that matches decides, as in Git. */
    private static boolean isIgnored(String name, boolean isDirectory, List<Rule> rules) {
        boolean ignored = false;
        for (Rule rule : rules) {
            if (rule.pattern.isMatch(name.substring(rule.prefix.length()), isDirectory, true)) {
                ignored = rule.pattern.getResult();
            }
        }
        return ignored;
    }

    private record Rule(String prefix, FastIgnoreRule pattern) {}
}
