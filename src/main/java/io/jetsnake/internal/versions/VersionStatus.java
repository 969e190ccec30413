package io.jetsnake.internal.versions;

import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.metrics.CallTimes;
import io.jetsnake.internal.metrics.Meter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of a stage: what it is there for, and what it has done on all members since the job last started. */
public final class VersionStatus {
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

    private final String metricsKey;

    private VersionStatus(RolloutState state, Release release, Role role, double share, String error) {
        this.name = state.nameOf(release);
        this.metricsKey = release.metricsKey();
        this.role = role;
        this.share = share;
        this.error = error;
    }

    static List<VersionStatus> of(RolloutState state, VersionStore store) {
        List<VersionStatus> all = new ArrayList<>();
        RolloutState.Trial trial = state.trial;
        double lent = trial == null || state.runningTrial() == null ? 0 : trial.share();
        all.add(new VersionStatus(state, state.current, Role.CURRENT, 1 - lent, ""));
        if (trial != null) {
            all.add(new VersionStatus(
                    state,
                    trial.release(),
                    trial.release().isShadow() ? Role.SHADOW : Role.CANARY,
                    lent,
                    trial.error()));
        }
        if (state.target != null
                && !state.committed
                && state.requests.get(0).kind().bringsCode()) {
            all.add(new VersionStatus(state, state.target, Role.PENDING, 0, ""));
        }
        Release previous = state.isAnnounced() ? state.fallback : state.previous;
        if (previous != null) {
            all.add(new VersionStatus(state, previous, Role.PREVIOUS, 0, ""));
        }
        for (int member = 0; member < state.members; member++) {
            byte[] stored = store.report(member);
            List<?> report = stored == null ? List.of() : Pickles.list(stored);
            if (!report.isEmpty() && report.get(0).equals(state.execution)) {
                all.forEach(status -> status.add(((Map<?, ?>) report.get(1)).get(status.metricsKey)));
            }
        }
        return all;
    }

    /** Takes a shadow's counts out of its metrics: the items that were compared, differed, and were skipped. */
    public long[] takeComparison() {
        return Stream.of(Shadow.COMPARED, Shadow.DIFFERING, Shadow.SKIPPED)
                .mapToLong(name -> Objects.requireNonNullElse(metrics.remove(name), 0L))
                .toArray();
    }

    private void add(@Nullable Object report) {
        if (report instanceof List<?> parts) {
            ((Map<?, ?>) parts.get(0)).forEach((metric, value) -> Meter.merge(metrics, (String) metric, (Long) value));
            calls.addAll(Pickles.elements(parts.get(1)));
            Pickles.elements(parts.get(2)).forEach(difference -> differences.add(Pickles.elements(difference)));
        }
    }
}
