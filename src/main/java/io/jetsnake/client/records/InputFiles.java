package io.jetsnake.client.records;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files that a path stands for: a file, a folder with its subfolders, or a pattern. */
public final class InputFiles {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

    /** Spark, pyarrow and Delta Lake keep their own files under names like these, unless a column's name begins so. */
    private static final Pattern BOOKKEEPING = Pattern.compile("_[^=]*");

    private static final Pattern UNCOMMITTED = Pattern.compile("\\d+(-\\d+)+\\.tmp");

    private InputFiles() {}

    /**
     * In the order of their paths. There are none for an empty folder, or a pattern that matches nothing.
     *
     * @param glob chooses among a folder's files, by their names or, if it has a slash, by their paths within the folder
     */
    public static List<Path> of(Path path, String glob) throws IOException {
        Set<Path> files = new TreeSet<>();
        if (isPattern(path)) {
            Path root = rootOf(path);
            expand(
                    root,
                    segments(
                            root.toString().isEmpty()
                                    ? path.toString()
                                    : root.relativize(path).toString()),
                    files);
        } else if (!Files.exists(path)) {
            throw new NoSuchFileException(path.toString());
        } else if (!Files.isDirectory(path)) {
            files.add(path);
        } else if (glob.contains("/")) {
            expand(path, segments(glob), files);
        } else {
            expand(path, List.of("**", glob), files, false);
        }
        return List.copyOf(files);
    }

    public static boolean isPattern(Path path) {
        return !Files.exists(path) && WILDCARD.matcher(path.toString()).find();
    }

    /** The part of the path before any wildcard. */
    public static Path rootOf(Path path) {
        Path root = path;
        while (root != null && isPattern(root)) {
            root = root.getParent();
        }
        return root == null ? Path.of("") : root;
    }

    /** For a folder's files. One that differs from the others, such as a README, would be read as records. */
    public static void checkAlike(List<Path> files, Predicate<Path> fits) throws BadInput {
        Optional<Path> odd = files.stream().filter(fits.negate()).findFirst();
        if (odd.isPresent() && files.stream().anyMatch(fits)) {
            throw new BadInput(
                    odd.get().toString(),
                    0,
                    "it has another extension than the folder's other files. Move it, or choose files with a pattern such as folder/**/*.csv");
        }
    }

    private static List<String> segments(String pattern) {
        return Stream.of(pattern.split("/")).filter(part -> !part.isEmpty()).toList();
    }

    private static void expand(Path at, List<String> rest, Set<Path> files) throws IOException {
        expand(at, rest, files, true);
    }

    private static void expand(Path at, List<String> rest, Set<Path> files, boolean takesFolders) throws IOException {
        if (rest.isEmpty()) {
            if (!Files.isDirectory(at)) {
                files.add(at);
            } else if (takesFolders) {
                expand(at, List.of("**", "*"), files, false);
            }
        } else if (Files.isDirectory(at)) {
            boolean anyDepth = rest.get(0).equals("**");
            if (anyDepth) {
                expand(at, rest.subList(1, rest.size()), files, takesFolders);
            }
            for (Path child : children(at, rest.get(0))) {
                expand(child, anyDepth ? rest : rest.subList(1, rest.size()), files, takesFolders);
            }
        }
    }

    private static List<Path> children(Path folder, String pattern) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> matches = Files.newDirectoryStream(folder, pattern)) {
            for (Path child : matches) {
                String name = String.valueOf(child.getFileName());
                boolean linksBack = Files.isSymbolicLink(child)
                        && Files.isDirectory(child)
                        && folder.toRealPath().startsWith(child.toRealPath());
                if ((pattern.startsWith(".") || !name.startsWith("."))
                        && (pattern.startsWith("_")
                                || !BOOKKEEPING.matcher(name).matches())
                        && !UNCOMMITTED.matcher(name).matches()
                        && !linksBack) {
                    found.add(child);
                }
            }
        }
        return found;
    }
}
