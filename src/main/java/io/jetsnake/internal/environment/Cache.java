package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.process.Supervisor.Lock;
import io.jetsnake.internal.spec.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** One job's use of the {@link CacheStore}. The cache is an aid: when it cannot be used, callers do without. */
final class Cache {
    private static final Duration LOCK_RETRY = Duration.ofMillis(100);
    private static final Pattern DISK_FULL = Pattern.compile("No space left on device|Disk quota exceeded");

    /** Fills an empty directory. */
    interface Builder {
        void build(Path directory) throws IOException;
    }

    private final Setup setup;
    private final long maxBytes;
    private final Optional<CacheStore> store;
    /** All that the two methods above have returned. */
    final List<Path> inUse = new ArrayList<>();

    Cache(Setup setup) throws IOException {
        this.setup = setup;
        this.maxBytes = setup.plan().member().maxCacheBytes();
        this.store = setup.settings().get(Setting.CACHE_MODE) == Setting.CacheUse.BYPASS
                ? Optional.empty()
                : CacheStore.open(
                        setup.plan().member(), setup.directory(), setup.supervisor(), setup.logs(), setup.deadline());
    }

    /** Content that never changes, built unless it is there. Empty if the caller has to build it elsewhere. */
    Optional<Path> sealed(String key, String description, Builder builder) throws IOException {
        return noteUse(obtain(key, description, true, builder));
    }

    /** A directory that its users may change as they like. */
    Optional<Path> shared(String key, String description) throws IOException {
        return noteUse(obtain(key, description, false, directory -> {}));
    }

    private Optional<Path> noteUse(Optional<Path> content) {
        content.ifPresent(inUse::add);
        return content;
    }

    private Optional<Path> obtain(String key, String description, boolean sealed, Builder builder) throws IOException {
        CacheStore cache = store.orElse(null);
        if (cache == null) {
            return Optional.empty();
        }
        try {
            for (int tries = 0; ; tries++) {
                Optional<Path> found = find(cache, key, sealed);
                if (found.isPresent()) {
                    return found;
                }
                Path building = cache.building(key);
                try (Lock lock = cache.tryLock(building, false)) {
                    if (lock != null) {
                        return Optional.of(findOrBuild(cache, building, description, sealed, builder));
                    }
                }
                if (tries == 0) {
                    setup.logs().info("Waiting for another job to prepare " + description);
                    setup.logs().activity().begin("waiting for another job to prepare " + description, null);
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
                    .warning("The cache in " + cache.root() + " cannot take " + description
                            + ", so this job does without: " + reason);
            if (DISK_FULL.matcher(reason).find()) {
                evict(cache, 0);
            }
            return Optional.empty();
        }
    }

    private Path findOrBuild(CacheStore cache, Path building, String description, boolean sealed, Builder builder)
            throws IOException {
        String key = building.getFileName().toString();
        try {
            Optional<Path> found = find(cache, key, sealed);
            if (found.isPresent()) {
                return found.get();
            }
            List<CacheEntry> outdated = cache.entries(key);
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
    private Optional<Path> find(CacheStore cache, String key, boolean sealed) throws IOException {
        for (CacheEntry entry : cache.entries(key)) {
            Lock lock = entry.isComplete() ? cache.tryLock(entry.directory(), true) : null;
            if (lock == null) {
                continue;
            }
            if (entry.isComplete()
                    && (setup.settings().get(Setting.CACHE_MODE) == Setting.CacheUse.USE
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

    private CacheEntry createLocked(CacheStore cache, String key) throws IOException {
        while (true) {
            Path directory = Files.createTempDirectory(
                    Files.createDirectories(cache.root().resolve("entries")), key + "-");
            // Until it is locked, another job's eviction may take it for a leftover.
            if (cache.tryLock(directory, true) != null) {
                return new CacheEntry(directory);
            }
            setup.deadline().sleep(LOCK_RETRY, "locking a cache entry");
        }
    }

    private void evict(CacheStore cache, long limit) {
        try {
            cache.evict(limit);
        } catch (IOException e) {
            setup.logs().warning("Cannot evict from the cache in " + cache.root() + ": " + e);
        }
    }
}
