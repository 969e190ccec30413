package io.jetsnake.internal.versions;

import io.jetsnake.internal.runtime.CallTimes;
import io.jetsnake.internal.worker.NamedMeter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One version of a stage: what it is there for, and what it has done on all members since the job last started. */
public final class Standing {
    /** The API's {@code StageVersion.Role}. */
    public enum Role {
        CURRENT,
        CANARY,
        SHADOW,
        PENDING,
        PREVIOUS
    }

    public final String name;
    public final Role role;
    public final double share;
    /** Empty unless it was withdrawn. */
    public final String error;

    public final Map<String, Long> metrics = new TreeMap<>();
    public final CallTimes calls = new CallTimes();
    /** Each is an input, the job's result and the shadow's. */
    public final List<List<?>> differences = new ArrayList<>();

    private final String account;

    private Standing(Ledger ledger, Release release, Role role, double share, String error) {
        this.name = ledger.nameOf(release);
        this.account = release.account();
        this.role = role;
        this.share = share;
        this.error = error;
    }

    static List<Standing> of(Ledger ledger, VersionStore store) {
        List<Standing> all = new ArrayList<>();
        Ledger.Trial trial = ledger.trial;
        double lent = trial == null || ledger.runningTrial() == null ? 0 : trial.share();
        all.add(new Standing(ledger, ledger.current, Role.CURRENT, 1 - lent, ""));
        if (trial != null) {
            all.add(new Standing(
                    ledger,
                    trial.release(),
                    trial.release().isShadow() ? Role.SHADOW : Role.CANARY,
                    lent,
                    trial.error()));
        }
        if (ledger.target != null
                && !ledger.committed
                && ledger.requests.get(0).kind().bringsCode()) {
            all.add(new Standing(ledger, ledger.target, Role.PENDING, 0, ""));
        }
        Release previous = ledger.isAnnounced() ? ledger.fallback : ledger.previous;
        if (previous != null) {
            all.add(new Standing(ledger, previous, Role.PREVIOUS, 0, ""));
        }
        for (int member = 0; member < ledger.members; member++) {
            byte[] stored = store.report(member);
            List<?> report = stored == null ? List.of() : LedgerFormat.list(LedgerFormat.unpickle(stored));
            if (!report.isEmpty() && report.get(0).equals(ledger.execution)) {
                all.forEach(standing -> standing.add(((Map<?, ?>) report.get(1)).get(standing.account)));
            }
        }
        return all;
    }

    public long compared() {
        return count(Shadow.COMPARED);
    }

    public long differing() {
        return count(Shadow.DIFFERING);
    }

    public long skipped() {
        return count(Shadow.SKIPPED);
    }

    /** Whether a metric is one of those that only a shadow's comparison is made from. */
    public static boolean isComparison(String metric) {
        return Set.of(Shadow.COMPARED, Shadow.DIFFERING, Shadow.SKIPPED).contains(metric);
    }

    private long count(String counter) {
        return metrics.getOrDefault(counter, 0L);
    }

    private void add(@Nullable Object report) {
        if (report instanceof List<?> parts) {
            ((Map<?, ?>) parts.get(0))
                    .forEach((metric, value) -> NamedMeter.merge(metrics, (String) metric, (Long) value));
            calls.addAll(LedgerFormat.list(parts.get(1)));
            LedgerFormat.list(parts.get(2)).forEach(difference -> differences.add(LedgerFormat.list(difference)));
        }
    }
}
