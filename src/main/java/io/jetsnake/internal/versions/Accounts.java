package io.jetsnake.internal.versions;

import io.jetsnake.internal.runtime.Figures;
import io.jetsnake.internal.worker.NamedMeter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The figures of a stage on this member, by version. Any thread may use it. */
final class Accounts {
    private final Map<String, Account> accounts = new LinkedHashMap<>();
    /** The counters of versions that are gone, so that a sum over the versions never falls. */
    private final Figures earlier = new Figures();

    synchronized Account of(Release release, String name) {
        return accounts.computeIfAbsent(release.account(), unused -> new Account(name, release.isShadow()));
    }

    synchronized void keepOnly(Set<String> wanted) {
        accounts.entrySet().removeIf(entry -> {
            boolean gone = !wanted.contains(entry.getKey());
            if (gone && !entry.getValue().isShadow) {
                entry.getValue().figures.counters().forEach(earlier::count);
            }
            return gone;
        });
    }

    /** By the versions' names. A shadow's are left out, since its items are not the job's. */
    synchronized Map<String, Map<String, Long>> metrics() {
        Map<String, Map<String, Long>> metrics = new TreeMap<>(Map.of("(earlier)", earlier.counters()));
        for (Account account : accounts.values()) {
            if (!account.isShadow) {
                valuesOf(account.figures)
                        .forEach((name, value) -> NamedMeter.merge(
                                metrics.computeIfAbsent(account.name, unused -> new TreeMap<>()), name, value));
            }
        }
        return metrics;
    }

    synchronized byte[] report(long execution) {
        Map<String, Object> reports = new TreeMap<>();
        accounts.forEach((key, account) -> reports.put(key, account.report()));
        return LedgerFormat.pickle(List.of(execution, reports));
    }

    /** The gauges of a version without workers would read as zeros. */
    private static Map<String, Long> valuesOf(Figures figures) {
        Map<String, Long> values = figures.values();
        return values.getOrDefault(Figures.WORKERS, 0L) == 0 ? figures.counters() : values;
    }
}
