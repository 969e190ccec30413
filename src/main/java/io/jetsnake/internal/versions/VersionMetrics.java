package io.jetsnake.internal.versions;

import io.jetsnake.internal.runtime.MetricRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** What one version has done on this member, over all its sets of workers. Any thread may use it. */
final class VersionMetrics {
    private static final int KEPT_DIFFERENCES = 5;

    final String name;
    final boolean isShadow;
    final MetricRegistry registry = new MetricRegistry();
    private final AtomicInteger differencesAskedFor = new AtomicInteger();
    private final List<List<String>> differences = new CopyOnWriteArrayList<>();

    VersionMetrics(String name, boolean isShadow) {
        this.name = name;
        this.isShadow = isShadow;
    }

    /** Only the first few are kept. */
    boolean wantsDifference() {
        return differencesAskedFor.getAndUpdate(count -> Math.min(count + 1, KEPT_DIFFERENCES)) < KEPT_DIFFERENCES;
    }

    /** The input, the job's result and the shadow's, as text. */
    void addDifference(List<String> difference) {
        differences.add(difference);
    }

    /** As {@link VersionStatus#add} reads it. */
    List<Object> report() {
        return List.of(registry.values(), registry.callTimes(), List.copyOf(differences));
    }
}
