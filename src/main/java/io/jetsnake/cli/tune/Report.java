package io.jetsnake.cli.tune;

import static java.util.Objects.requireNonNull;

import io.jetsnake.cli.output.Profile;
import io.jetsnake.cli.output.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a tuning found. The advice is null if nothing is within the bounds. */
record Report(
        String handler,
        int cores,
        int repeats,
        Bounds bounds,
        boolean ranOutOfTime,
        List<Measurement> measurements,
        @Nullable Advice advice,
        List<Profile.Line> profile) {

    Table table() {
        Table table = new Table(
                "",
                "Workers",
                "Max batch",
                "Mean batch",
                "Items/s",
                "p50 ms",
                "p99 ms",
                "Memory MiB",
                "Busy",
                bounds.isAny() ? "Misses" : "");
        for (Measurement row : measurements) {
            table.add(
                    advice != null && row.equals(advice.recommended()) ? "*" : "",
                    row.setting().parallelism(),
                    row.setting().maximum(),
                    Math.round(row.meanBatch()),
                    row.itemsPerSecond(),
                    row.p50Millis(),
                    row.p99Millis(),
                    row.memoryMiB(),
                    Math.round(100 * row.busyShare()) + "%",
                    String.join(" ", bounds.missedBy(row)));
        }
        return table;
    }

    String method() {
        return "Medians of " + repeats + " repeats on " + cores
                + " cores, with half their range. Latency is at "
                + (bounds.rate() > 0
                        ? Spread.rounded(bounds.rate())
                                + " items a second, or at full load for a setting that cannot keep up."
                        : "full load.")
                + (ranOutOfTime ? " The time ran out before the search was done; raise --budget." : "");
    }

    String verdict() {
        return advice == null
                ? "Every setting misses a bound, as the last column shows."
                : "Bottleneck: " + advice.bottleneck().label + ". " + advice.bottleneck().explanation;
    }

    /** Why the advice is what it is. */
    String heading() {
        Measurement chosen = requireNonNull(advice).recommended();
        Candidate baseline = advice.baseline().setting();
        String name = baseline.equals(new Candidate(cores, Candidate.NO_MAXIMUM))
                ? "the default setting"
                : "the candidate nearest to the defaults";
        return "Recommended (*): "
                + (chosen.setting().equals(baseline)
                        ? name + ". No other setting was clearly faster"
                        : String.format(
                                        Locale.ROOT,
                                        "%.2f times the throughput of %s",
                                        chosen.rate() / advice.baseline().rate(),
                                        name)
                                + (!bounds.isAny()
                                        ? ""
                                        : bounds.allow(advice.baseline())
                                                ? ", though that is within the bounds too"
                                                : ", which misses a bound"));
    }

    String asText() {
        StringBuilder text = new StringBuilder()
                .append(table())
                .append('\n')
                .append(method())
                .append("\n\n")
                .append(verdict())
                .append('\n');
        if (advice != null) {
            text.append('\n')
                    .append(heading())
                    .append(".\n")
                    .append(advice.recommended().setting().asCode().indent(2));
        }
        return (profile.isEmpty() ? text : text.append('\n').append(Profile.table(profile))).toString();
    }

    /** Scripts read these names, so they may be added to but never changed. */
    Map<String, @Nullable Object> asJson() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("recommended", advice == null ? null : advice.recommended().setting());
        json.put(
                "bottleneck", advice == null ? null : advice.bottleneck().name().toLowerCase(Locale.ROOT));
        json.put("baseline", advice == null ? null : advice.baseline().setting());
        json.put("cores", cores);
        json.put("ranOutOfTime", ranOutOfTime);
        json.put("measurements", measurements);
        json.put("profile", profile);
        return json;
    }
}
