package io.jetsnake.cli;

import com.hazelcast.function.ConsumerEx;
import io.jetsnake.RunningStage;
import io.jetsnake.StageVersion;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.Updates;
import io.jetsnake.client.records.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "versions",
        description = "Shows a stage's versions, with their items, failures and latency, and where a shadow differs.")
final class VersionsCommand extends StageCommand {
    @Option(names = "--json", description = "Prints JSON, for scripts.")
    private boolean json;

    @Override
    ConsumerEx<RunningStage> prepare() {
        return stage -> System.out.print(
                json
                        ? Json.MAPPER
                                        .writerWithDefaultPrettyPrinter()
                                        .writeValueAsString(stage.versions().stream()
                                                .map(Updates::asJson)
                                                .toList())
                                + "\n"
                        : asText(stage.versions()));
    }

    /** On one line, without the previous version. */
    static String summary(List<StageVersion> versions) {
        return versions.stream()
                .filter(version -> version.role() != StageVersion.Role.PREVIOUS)
                .map(version -> version.role() == StageVersion.Role.CURRENT
                        ? version.name()
                        : version.name() + " (" + roleOf(version)
                                + (version.share() > 0 ? " " + percent(version.share()) : "") + ")")
                .collect(Collectors.joining(", "));
    }

    private static String asText(List<StageVersion> versions) {
        Table table = new Table("Version", "Role", "Share", "Items", "Failures", "Call p50 ms", "Call p99 ms");
        StringBuilder notes = new StringBuilder();
        for (StageVersion version : versions) {
            table.add(
                    version.name(),
                    roleOf(version),
                    percent(version.share()),
                    version.items(),
                    version.failures(),
                    millis(version.medianCall()),
                    millis(version.p99Call()));
            StageVersion.Comparison comparison = version.comparison();
            if (comparison != null) {
                notes.append(String.format(
                        Locale.ROOT,
                        "%n%s differs on %,d of %,d items (%s), and has skipped %,d.%n",
                        version.name(),
                        comparison.differing(),
                        comparison.compared(),
                        percent((double) comparison.differing() / Math.max(1, comparison.compared())),
                        comparison.skipped()));
                comparison
                        .samples()
                        .forEach(sample -> notes.append("  input:   " + sample.input() + "\n  current: "
                                + sample.current() + "\n  shadow:  " + sample.shadow() + "\n\n"));
            }
            if (version.error() != null) {
                notes.append("\n" + version.name() + " was withdrawn " + version.error() + "\n");
            }
        }
        return table.toString() + notes;
    }

    private static String roleOf(StageVersion version) {
        return (version.error() == null ? "" : "withdrawn ")
                + version.role().name().toLowerCase(Locale.ROOT);
    }

    private static String percent(double share) {
        return new BigDecimal(100 * share, new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString() + "%";
    }

    private static String millis(Duration time) {
        return time.isZero() ? "-" : String.format(Locale.ROOT, "%,.2f", time.toNanos() / 1e6);
    }
}
