package io.jetsnake.internal.environment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.environment.EnvironmentSpec.CacheUse;
import io.jetsnake.internal.process.Supervisor.Lock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps environments and downloads between jobs, for all members that one user runs on this host.
 *
 * <p>An entry is {@code entries/KEY-RANDOM}, so a damaged or refreshed one can be replaced while jobs still use it.
 * Its users hold a shared lock on it until their supervisor ends, and eviction needs the exclusive one. Whoever builds
 * a key holds {@code building/KEY}. The cache is an aid: when it cannot be used, callers do without.
 */
final class Cache {
    private static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");
    private static final Duration LOCK_RETRY = Duration.ofMillis(100);
    private static final Pattern DISK_FULL = Pattern.compile("No space left on device|Disk quota exceeded");

    /** Fills an empty directory. */
    interface Builder {
        void build(Path directory) throws IOException;
    }

    private final Setup setup;
    private final long maxBytes;
    private final Optional<Path> root;

    Cache(Setup setup) throws IOException {
        this.setup = setup;
        this.maxBytes = setup.plan().member().maxCacheBytes();
        this.root = setup.spec().cacheUse() == CacheUse.BYPASS ? Optional.empty() : firstUsableRoot();
    }

    /** Content that never changes, built unless it is there. Empty if the caller has to build it elsewhere. */
    Optional<Path> sealed(String key, String description, Builder builder) throws IOException {
        return obtain(key, description, true, builder);
    }

    /** A directory that its users may change as they like. */
    Optional<Path> shared(String key, String description) throws IOException {
        return obtain(key, description, false, directory -> {});
    }

    private Optional<Path> obtain(String key, String description, boolean sealed, Builder builder) throws IOException {
        Path cache = root.orElse(null);
        if (cache == null) {
            return Optional.empty();
        }
        try {
            for (int tries = 0; ; tries++) {
                Optional<Path> found = find(cache, key, sealed);
                if (found.isPresent()) {
                    return found;
                }
                Path building =
                        Files.createDirectories(cache.resolve("building").resolve(key));
                try (Lock lock = tryLock(building, false)) {
                    if (lock != null) {
                        return Optional.of(findOrBuild(cache, building, description, sealed, builder));
                    }
                }
                if (tries == 0) {
                    setup.logs().info("Waiting for another job to prepare " + description);
                }
                setup.deadline().sleep(LOCK_RETRY, "waiting for another job to prepare " + description);
            }
        } catch (IOException | Failure e) {
            String reason = Failure.describe(e);
            if (e instanceof Deadline.Passed
                    || (e instanceof Failure && !DISK_FULL.matcher(reason).find())) {
                throw e;
            }
            setup.logs()
                    .warning("The cache in " + cache + " cannot take " + description + ", so this job does without: "
                            + reason);
            if (DISK_FULL.matcher(reason).find()) {
                evict(cache, 0);
            }
            return Optional.empty();
        }
    }

    private Path findOrBuild(Path cache, Path building, String description, boolean sealed, Builder builder)
            throws IOException {
        String key = building.getFileName().toString();
        try {
            Optional<Path> found = find(cache, key, sealed);
            if (found.isPresent()) {
                return found.get();
            }
            List<CacheEntry> outdated = entries(cache, key);
            CacheEntry entry = createLocked(cache, key);
            try {
                builder.build(Files.createDirectory(entry.content()));
                entry.complete(setup.plan().jobId(), description, sealed);
            } catch (IOException | RuntimeException e) {
                entry.delete();
                throw e;
            }
            for (CacheEntry old : outdated) {
                old.retire();
            }
            evict(cache, maxBytes);
            return entry.content();
        } finally {
            Files.deleteIfExists(building);
        }
    }

    /** Returns the content of an entry that is now locked for as long as the stage runs. */
    private Optional<Path> find(Path cache, String key, boolean sealed) throws IOException {
        for (CacheEntry entry : entries(cache, key)) {
            Lock lock = entry.isComplete() ? tryLock(entry.directory(), true) : null;
            if (lock == null) {
                continue;
            }
            if (entry.isComplete()
                    && (setup.spec().cacheUse() == CacheUse.USE
                            || entry.wasBuiltBy(setup.plan().jobId()))) {
                if (sealed ? entry.isIntact() : Files.isDirectory(entry.content())) {
                    entry.markUsed();
                    return Optional.of(entry.content());
                }
                setup.logs().warning("The cache entry " + entry.directory() + " is damaged, and will be replaced");
                entry.retire();
            }
            lock.close();
        }
        return Optional.empty();
    }

    private CacheEntry createLocked(Path cache, String key) throws IOException {
        while (true) {
            Path directory = Files.createTempDirectory(Files.createDirectories(cache.resolve("entries")), key + "-");
            // Until it is locked, another job's eviction may take it for a leftover.
            if (tryLock(directory, true) != null) {
                return new CacheEntry(directory);
            }
            setup.deadline().sleep(LOCK_RETRY, "locking a cache entry");
        }
    }

    /** Removes incomplete entries, and then the longest unused until the rest fits. Entries in use stay. */
    private void evict(Path cache, long limit) {
        try {
            var oldestFirst = entries(cache, "").stream()
                    .map(entry -> Map.entry(entry, entry.lastUsed()))
                    .sorted(Comparator.comparing(Map.Entry::getValue))
                    .map(used -> Map.entry(
                            used.getKey(),
                            used.getKey().isComplete() ? used.getKey().size() : 0))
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
        } catch (IOException e) {
            setup.logs().warning("Cannot evict from the cache in " + cache + ": " + e);
        }
    }

    private static List<CacheEntry> entries(Path cache, String keyPrefix) throws IOException {
        return Directories.list(cache.resolve("entries")).stream()
                .filter(directory -> directory.getFileName().toString().startsWith(keyPrefix))
                .map(CacheEntry::new)
                .toList();
    }

    private @Nullable Lock tryLock(Path directory, boolean shared) {
        return setup.supervisor().tryLock(directory, shared, setup.deadline()).orElse(null);
    }

    private Optional<Path> firstUsableRoot() throws IOException {
        UserPrincipal user = Files.getOwner(setup.directory().root());
        for (Path parent : setup.plan().member().localDirectories()) {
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
                return Optional.of(cache.toRealPath());
            } catch (IOException e) {
                setup.logs().warning("Skipping " + cache + " as a cache: " + e);
            }
        }
        return Optional.empty();
    }
}
