package io.jetsnake;

import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.versions.VersionStatus;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One version of an updatable stage. Its figures are sums over all members since the job last started, and about half a
 * second old. Samples are not in them.
 *
 * @param name empty for a moment while a version that is named by its hash is pending
 * @param share of the items that it gets now, from 0 to 1
 * @param items how many it has answered
 * @param failures its dead letters, and the fault for which it was withdrawn
 * @param medianCall of the time that a call of its handler takes
 * @param comparison null unless it is a shadow
 * @param error why a canary or a shadow was withdrawn; null if it was not
 * @param metrics those that Jet has for a Python stage, and the handler's own
 */
public record StageVersion(
        String name,
        Role role,
        double share,
        long items,
        long failures,
        Duration medianCall,
        Duration p99Call,
        @Nullable Comparison comparison,
        @Nullable String error,
        Map<String, Long> metrics) {
    /** What a version is there for. */
    public enum Role {
        CURRENT,
        CANARY,
        SHADOW,
        /** Its workers are being set up. */
        PENDING,
        /** It has no workers. {@link RunningStage#rollback} returns to it. */
        PREVIOUS
    }

    /**
     * A shadow's results against the job's. Two failures count as the same, and a failure and a result as different.
     *
     * @param skipped the items that the shadow was too slow for
     * @param samples the first few differences on each member
     */
    public record Comparison(long compared, long differing, long skipped, List<Difference> samples) {}

    /** Each part is a short text. */
    public record Difference(String input, String current, String shadow) {}

    static StageVersion of(VersionStatus status) {
        long[] counts = status.takeComparison();
        Map<String, Long> metrics = status.metrics;
        List<Difference> samples = status.differences.stream()
                .map(parts -> new Difference((String) parts.get(0), (String) parts.get(1), (String) parts.get(2)))
                .toList();
        return new StageVersion(
                status.name,
                Role.valueOf(status.role.name()),
                status.share,
                metrics.getOrDefault(Meter.ITEMS, 0L),
                metrics.getOrDefault(Meter.FAILURES, 0L),
                status.calls.percentile(0.5),
                status.calls.percentile(0.99),
                status.role == VersionStatus.Role.SHADOW
                        ? new Comparison(counts[0], counts[1], counts[2], samples)
                        : null,
                status.error.isEmpty() ? null : status.error,
                Collections.unmodifiableMap(metrics));
    }
}
