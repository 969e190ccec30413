package io.jetsnake.internal.environment;

import com.hazelcast.logging.ILogger;
import com.hazelcast.logging.Logger;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a member would run Python with, found out as a job would but without one. */
public record Inspection(
        String python,
        String version,
        List<Path> workDirectories,
        @Nullable Path cache,
        List<Cached> entries) {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(5);

    public record Cached(String description, long bytes, Instant lastUsed, boolean inUse) {}

    /** If the cache is larger than the size given, it is pruned first. */
    public static Inspection of(MemberSettings member, long pruneToBytes) throws IOException {
        ILogger logger = Logger.getLogger(Logs.STAGE_CATEGORY);
        Logs logs = new Logs(logger, logger, "inspection");
        Deadline deadline = Deadline.after(TIME_LIMIT);
        RunDirectory directory = RunDirectory.create(member.localDirectories(), logs);
        try (Supervisor supervisor =
                directory.startSupervisor(member.python(), logs, task -> Threads.start("inspection", task), deadline)) {
            Interpreter interpreter = Interpreter.await(supervisor, member.python(), deadline);
            Optional<CacheStore> cache = CacheStore.open(member, directory, supervisor, logs, deadline);
            List<Cached> entries = new ArrayList<>();
            if (cache.isPresent()) {
                cache.get().evict(pruneToBytes);
                for (CacheEntry entry : cache.get().entries("")) {
                    try (Supervisor.Lock unused = cache.get().tryLock(entry.directory(), false)) {
                        entries.add(new Cached(
                                entry.description(),
                                entry.size(),
                                entry.lastUsed().toInstant(),
                                unused == null));
                    }
                }
            }
            return new Inspection(
                    interpreter.binary().toString(),
                    interpreter.version(),
                    member.localDirectories(),
                    cache.map(CacheStore::root).orElse(null),
                    entries);
        } finally {
            directory.delete();
        }
    }
}
