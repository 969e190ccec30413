package io.jetsnake.internal.versions;

import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** What a stage has done on this member, by version. Any thread may use it. */
final class VersionMetrics {
    private static final int KEPT_DIFFERENCES = 5;

    private final Map<String, Entry> entries = new LinkedHashMap<>();

    /** The counters of versions that are gone, so that a sum over the versions never falls. */
    private final MetricRegistry earlier = new MetricRegistry();

    /** One version's, over all its sets of workers. */
    static final class Entry {
        final MetricRegistry registry = new MetricRegistry();

        /** Each is an input, the job's result and the shadow's, as text. */
        final List<List<String>> differences = new CopyOnWriteArrayList<>();

        private final String name;
        private final boolean isShadow;
        private final AtomicInteger differencesAskedFor = new AtomicInteger();

        private Entry(String name, boolean isShadow) {
            this.name = name;
            this.isShadow = isShadow;
        }

        /** Only the first few are kept. */
        boolean wantsDifference() {
            return differencesAskedFor.getAndUpdate(count -> Math.min(count + 1, KEPT_DIFFERENCES)) < KEPT_DIFFERENCES;
        }
    }

    synchronized Entry of(Release release, String name) {
        return entries.computeIfAbsent(release.metricsKey(), unused -> new Entry(name, release.isShadow()));
    }

    synchronized void keepOnly(Set<String> wanted) {
        entries.forEach((key, entry) -> {
            if (!wanted.contains(key) && !entry.isShadow) {
                entry.registry.counters().forEach(earlier::count);
            }
        });
        entries.keySet().retainAll(wanted);
    }

    /** By the versions' names. A shadow's are left out, since its items are not the job's. */
    synchronized Map<String, Map<String, Long>> byName() {
        Map<String, Map<String, Long>> metrics = new TreeMap<>(Map.of("(earlier)", earlier.counters()));
        for (Entry entry : entries.values()) {
            if (!entry.isShadow) {
                Map<String, Long> values = entry.registry.values();
                Map<String, Long> sum = metrics.computeIfAbsent(entry.name, unused -> new TreeMap<>());
                // The gauges of a version without workers would read as zeros.
                (values.getOrDefault(Meter.WORKERS, 0L) == 0 ? entry.registry.counters() : values)
                        .forEach((name, value) -> Meter.merge(sum, name, value));
            }
        }
        return metrics;
    }

    /** As {@link VersionStatus} reads it. */
    synchronized byte[] report(long execution) {
        Map<String, Object> reports = new TreeMap<>();
        entries.forEach((key, entry) -> reports.put(
                key, List.of(entry.registry.values(), entry.registry.callTimes(), List.copyOf(entry.differences))));
        return Pickles.of(List.of(execution, reports));
    }
}
