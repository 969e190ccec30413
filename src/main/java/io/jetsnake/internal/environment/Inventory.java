package io.jetsnake.internal.environment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The files under some roots at one moment, to compare with later. Python's byte code is left out. */
public final class Inventory {
    private final List<Path> roots;
    private final Set<Path> skipped;
    private final Set<FileVisitOption> options;
    private final Map<Path, String> stamps;

    private Inventory(List<Path> roots, Set<Path> skipped, Set<FileVisitOption> options, Deadline deadline) {
        this.roots = roots;
        this.skipped = skipped;
        this.options = options;
        this.stamps = take(deadline);
    }

    /** A link counts as a file. */
    static Inventory of(List<Path> roots, Set<Path> skipped, Deadline deadline) {
        return new Inventory(roots, skipped, Set.of(), deadline);
    }

    /** A link counts as what it points to. */
    static Inventory throughLinks(List<Path> roots, Deadline deadline) {
        return new Inventory(roots, Set.of(), Set.of(FileVisitOption.FOLLOW_LINKS), deadline);
    }

    public Optional<Path> firstMissing() {
        return stamps.keySet().stream()
                .filter(file -> !Files.exists(file, NOFOLLOW_LINKS))
                .findFirst();
    }

    /** The same roots as they are now. */
    Inventory again(Deadline deadline) {
        return new Inventory(roots, skipped, options, deadline);
    }

    /** A file that the later one lacks, or has with another size, time or identity. */
    Optional<Path> firstChangedIn(Inventory later) {
        return stamps.keySet().stream()
                .filter(file -> !Objects.equals(stamps.get(file), later.stamps.get(file)))
                .findFirst();
    }

    Optional<Path> firstAddedIn(Inventory later) {
        return later.stamps.keySet().stream()
                .filter(file -> !stamps.containsKey(file))
                .findFirst();
    }

    /** Gives everything that has not been read since then a new access time, which is what temp cleaners go by. */
    static void markUsed(List<Path> roots, Instant since, Deadline deadline) {
        FileTime now = FileTime.from(Instant.now());
        walk(roots, Set.of(), Set.of(), deadline, (file, attributes) -> {
            // Setting a time opens the file, and opening a pipe would wait.
            if (!attributes.isOther() && attributes.lastAccessTime().toInstant().isBefore(since)) {
                Files.getFileAttributeView(file, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                        .setTimes(null, now, null);
            }
        });
    }

    private Map<Path, String> take(Deadline deadline) {
        Map<Path, String> found = new LinkedHashMap<>();
        walk(
                roots,
                skipped,
                options,
                deadline,
                (file, attributes) -> found.put(
                        file, attributes.size() + " " + attributes.lastModifiedTime() + " " + attributes.fileKey()));
        return found;
    }

    /** Files may come and go meanwhile, and one that cannot be read is passed over. */
    private static void walk(
            List<Path> roots, Set<Path> skipped, Set<FileVisitOption> options, Deadline deadline, Visitor visitor) {
        FileVisitor<Path> tolerant = new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                deadline.check("listing " + directory);
                return skipped.contains(directory) || directory.endsWith("__pycache__")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                try {
                    visitor.visit(file, attributes);
                    return FileVisitResult.CONTINUE;
                } catch (IOException e) {
                    return visitFileFailed(file, e);
                }
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException error) {
                return FileVisitResult.CONTINUE;
            }
        };
        for (Path root : roots) {
            try {
                Files.walkFileTree(root, options, Integer.MAX_VALUE, tolerant);
            } catch (IOException e) {
                throw new Failure("cannot list " + root + ": " + e, e);
            }
        }
    }

    private interface Visitor {
        void visit(Path file, BasicFileAttributes attributes) throws IOException;
    }
}
