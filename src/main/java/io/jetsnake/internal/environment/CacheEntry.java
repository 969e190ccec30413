package io.jetsnake.internal.environment;

import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * One directory of the cache. Its {@code about} file is written last and removed first, so an entry without it is
 * half-built or half-removed. Its {@code manifest}, if it has one, lists every file's size and time of change.
 */
record CacheEntry(Path directory) {
    /** Keeps the number of tiny entries bounded too. */
    private static final long MIN_SIZE = 1 << 20;

    Path content() {
        return directory.resolve("content");
    }

    boolean isComplete() {
        return Files.isRegularFile(about());
    }

    /** A sealed entry must never change again. */
    void complete(long jobId, String description, boolean sealed) throws IOException {
        Properties about = new Properties();
        about.setProperty("job", Long.toString(jobId));
        about.setProperty("description", description);
        if (sealed) {
            Map<String, BasicFileAttributes> files = files();
            Properties manifest = new Properties();
            files.forEach((name, attributes) -> manifest.setProperty(name, state(attributes)));
            store(manifest, manifest());
            about.setProperty("size", Long.toString(sizeOf(files)));
        }
        Path draft = directory.resolve("about.draft");
        store(about, draft);
        Files.move(draft, about(), StandardCopyOption.ATOMIC_MOVE);
    }

    String description() {
        try {
            return load(about()).getProperty("description", "");
        } catch (IOException e) {
            return "being built or removed";
        }
    }

    boolean wasBuiltBy(long jobId) throws IOException {
        return Long.toString(jobId).equals(load(about()).getProperty("job"));
    }

    /** Whether no file is missing, changed or added. Python may add to its {@code __pycache__} directories. */
    boolean isIntact() {
        try {
            Properties expected = load(manifest());
            for (var file : files().entrySet()) {
                Object recorded = expected.remove(file.getKey());
                if (recorded == null
                        ? !file.getKey().contains("__pycache__")
                        : !recorded.equals(state(file.getValue()))) {
                    return false;
                }
            }
            return expected.isEmpty();
        } catch (IOException e) {
            return false;
        }
    }

    /** Nobody takes it from now on, and it is removed once those who have it are done. */
    void retire() throws IOException {
        Files.deleteIfExists(about());
    }

    void delete() throws IOException {
        retire();
        Directories.delete(directory);
    }

    /** Fails quietly, since a read-only cache is still good to read. */
    void markUsed() {
        directory.toFile().setLastModified(Instant.now().toEpochMilli());
    }

    FileTime lastUsed() {
        return FileTime.fromMillis(directory.toFile().lastModified());
    }

    /** An entry that changes or goes while we look counts as small. */
    long size() {
        try {
            String recorded = load(about()).getProperty("size");
            return Math.max(MIN_SIZE, recorded == null ? sizeOf(files()) : Long.parseLong(recorded));
        } catch (IOException | NumberFormatException e) {
            return MIN_SIZE;
        }
    }

    private Path about() {
        return directory.resolve("about");
    }

    private Path manifest() {
        return directory.resolve("manifest");
    }

    private Map<String, BasicFileAttributes> files() throws IOException {
        Map<String, BasicFileAttributes> files = new HashMap<>();
        int prefix = content().toString().length();
        Files.walkFileTree(content(), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                files.put(file.toString().substring(prefix), attributes);
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }

    private static long sizeOf(Map<String, BasicFileAttributes> files) {
        return files.values().stream().mapToLong(BasicFileAttributes::size).sum();
    }

    private static String state(BasicFileAttributes file) {
        return file.size() + " " + file.lastModifiedTime().toMillis();
    }

    private static Properties load(Path file) throws IOException {
        Properties properties = new Properties();
        try (Reader in = Files.newBufferedReader(file)) {
            properties.load(in);
        } catch (IllegalArgumentException e) {
            throw new IOException(file + " is damaged", e);
        }
        return properties;
    }

    private static void store(Properties properties, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, null);
        }
    }
}
