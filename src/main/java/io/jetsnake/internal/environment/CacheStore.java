package io.jetsnake.internal.environment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import io.jetsnake.internal.process.Supervisor.Lock;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cache's directory, which all members that one user runs on this host share.
 *
 * <p>An entry is {@code entries/KEY-RANDOM}, so a damaged or refreshed one can be replaced while jobs still use it.
 * Its users hold a shared lock on it until their supervisor ends, and eviction needs the exclusive one. Whoever builds
 * a key holds {@code building/KEY}.
 */
record CacheStore(Path root, Supervisor supervisor, Deadline deadline) {
    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    /** In the first of the member's directories that can hold it. */
    static Optional<CacheStore> open(
            MemberSettings member, RunDirectory own, Supervisor supervisor, Logs logs, Deadline deadline)
            throws IOException {
        UserPrincipal user = Files.getOwner(own.root());
        for (Path parent : member.localDirectories()) {
            Path cache = parent.resolve("jetsnake-cache-" + user.getName());
            try {
                if (!Files.exists(cache, NOFOLLOW_LINKS)) {
                    Files.createDirectories(cache, PosixFilePermissions.asFileAttribute(PRIVATE));
                }
                // In a shared directory, anyone could have made it first and filled it with their code.
                PosixFileAttributes found = Files.readAttributes(cache, PosixFileAttributes.class, NOFOLLOW_LINKS);
                if (!found.isDirectory() || !found.owner().equals(user) || !PRIVATE.containsAll(found.permissions())) {
                    throw new IOException("it is not a directory that only " + user.getName() + " can enter");
                }
                return Optional.of(new CacheStore(cache.toRealPath(), supervisor, deadline));
            } catch (IOException e) {
                logs.warning("Skipping " + cache + " as a cache: " + e);
            }
        }
        return Optional.empty();
    }

    List<CacheEntry> entries(String keyPrefix) throws IOException {
        return Directories.list(root.resolve("entries")).stream()
                .filter(directory -> directory.getFileName().toString().startsWith(keyPrefix))
                .map(CacheEntry::new)
                .toList();
    }

    /** What a key's builder locks. Another builder may remove it at any time, and the lock is then refused. */
    Path building(String key) throws IOException {
        Path directory = Files.createDirectories(root.resolve("building")).resolve(key);
        try {
            return Files.createDirectory(directory);
        } catch (FileAlreadyExistsException e) {
            return directory;
        }
    }

    /** Removes incomplete entries, and then the longest unused until the rest fits. Entries in use stay. */
    void evict(long limit) throws IOException {
        var oldestFirst = entries("").stream()
                .map(entry -> Map.entry(entry, entry.lastUsed()))
                .sorted(Comparator.comparing(Map.Entry::getValue))
                .map(Map.Entry::getKey)
                .map(entry -> Map.entry(entry, entry.isComplete() ? entry.size() : 0))
                .toList();
        long total = oldestFirst.stream().mapToLong(Map.Entry::getValue).sum();
        for (var sized : oldestFirst) {
            CacheEntry entry = sized.getKey();
            try (Lock lock = total > limit || !entry.isComplete() ? tryLock(entry.directory(), false) : null) {
                if (lock != null) {
                    entry.delete();
                    total -= sized.getValue();
                }
            }
        }
    }

    @Nullable
    Lock tryLock(Path directory, boolean shared) {
        return supervisor.tryLock(directory, shared, deadline);
    }
}
