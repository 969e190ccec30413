package io.jetsnake.internal.versions;

import io.jetsnake.internal.runtime.MetricRegistry;
import io.jetsnake.internal.worker.NamedMeter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The figures of a stage on this member, by version. Any thread may use it. */
final class StageMetrics {
    private final Map<String, VersionMetrics> stageMetrics = new LinkedHashMap<>();
    /** The counters of versions that are gone, so that a sum over the versions never falls. */
    private final MetricRegistry earlier = new MetricRegistry();

    synchronized VersionMetrics of(Release release, String name) {
        return stageMetrics.computeIfAbsent(
                release.versionMetrics(), unused -> new VersionMetrics(name, release.isShadow()));
    }

    synchronized void keepOnly(Set<String> wanted) {
        stageMetrics.entrySet().removeIf(entry -> {
            boolean gone = !wanted.contains(entry.getKey());
            if (gone && !entry.getValue().isShadow) {
                entry.getValue().registry.counters().forEach(earlier::count);
            }
            return gone;
        });
    }

    /** By the versions' names. A shadow's are left out, since its items are not the job's. */
    synchronized Map<String, Map<String, Long>> metrics() {
        Map<String, Map<String, Long>> metrics = new TreeMap<>(Map.of("(earlier)", earlier.counters()));
        for (VersionMetrics versionMetrics : stageMetrics.values()) {
            if (!versionMetrics.isShadow) {
                valuesOf(versionMetrics.registry)
                        .forEach((name, value) -> NamedMeter.merge(
                                metrics.computeIfAbsent(versionMetrics.name, unused -> new TreeMap<>()), name, value));
            }
        }
        return metrics;
    }

    synchronized byte[] report(long execution) {
        Map<String, Object> reports = new TreeMap<>();
        stageMetrics.forEach((key, versionMetrics) -> reports.put(key, versionMetrics.report()));
        return RolloutStateFormat.pickle(List.of(execution, reports));
    }

    /** The gauges of a version without workers would read as zeros. */
    private static Map<String, Long> valuesOf(MetricRegistry registry) {
        Map<String, Long> values = registry.values();
        return values.getOrDefault(MetricRegistry.WORKERS, 0L) == 0 ? registry.counters() : values;
    }
}
