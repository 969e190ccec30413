package io.jetsnake;

import com.hazelcast.config.Config;
import com.hazelcast.jet.JetException;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.environment.Inspection;
import io.jetsnake.internal.environment.MemberSettings;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a member on this machine is set up for Python stages.
 *
 * <pre>{@code
 * MemberReport report = MemberReport.of(hazelcast.getConfig());
 * System.out.println(report.python() + " is Python " + report.pythonVersion());
 * }</pre>
 *
 * <p>Choose this for a health check within a member's JVM. From outside, {@code jetsnake check} reports on all members.
 *
 * @param python the path of the interpreter that jobs get unless they choose another
 * @param cacheDirectory null if no directory can hold a cache
 * @param cache the most recently used first
 */
public record MemberReport(
        String python,
        String pythonVersion,
        List<String> workDirectories,
        @Nullable String cacheDirectory,
        List<CacheEntry> cache,
        boolean uploadEnabled)
        implements Serializable {

    /** An environment, a download, or what an {@code init.sh} has kept. */
    public record CacheEntry(String description, long bytes, Instant lastUsed, boolean inUse) implements Serializable {}

    /**
     * Looks at this machine as a member with this configuration would. It starts Python, so it takes a moment.
     *
     * @throws JetException if there is no usable interpreter or directory
     */
    public static MemberReport of(Config member) {
        return afterPruning(member, Long.MAX_VALUE);
    }

    /** Like {@link #of}, after removing the longest unused entries until the cache fits. Entries in use stay. */
    public static MemberReport afterPruning(Config member, long maxCacheBytes) {
        MemberSettings settings = new MemberSettings(
                member::getProperty, System.getenv(), member.getJetConfig().isResourceUploadEnabled());
        try {
            Inspection found = Inspection.of(settings, maxCacheBytes);
            return new MemberReport(
                    found.python(),
                    found.version(),
                    found.workDirectories().stream().map(Path::toString).toList(),
                    found.cache() == null ? null : found.cache().toString(),
                    found.entries().stream()
                            .map(entry ->
                                    new CacheEntry(entry.description(), entry.bytes(), entry.lastUsed(), entry.inUse()))
                            .sorted(Comparator.comparing(CacheEntry::lastUsed).reversed())
                            .toList(),
                    settings.uploadEnabled());
        } catch (IOException | Failure e) {
            throw new JetException(Failure.describe(e));
        }
    }
}
