package io.jetsnake.cli;

import com.hazelcast.config.Config;
import io.jetsnake.MemberReport;
import io.jetsnake.cli.options.Units;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.Resources;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cache",
        description = "Lists or prunes the cache of environments and downloads: this machine's, or each member's.")
final class CacheCommand extends ClusterCommand {
    enum Action {
        LIST,
        PRUNE
    }

    @Parameters(
            arity = "0..1",
            paramLabel = "list|prune",
            description = "prune removes what no job uses. Default: list.")
    private Action action = Action.LIST;

    @Option(
            names = "--keep",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "For prune: spares this much of the most recently used.")
    private long keep;

    @Override
    int run(Resources resources) throws Exception {
        long limit = action == Action.PRUNE ? keep : Long.MAX_VALUE;
        Map<String, Object> reports = cluster.isGiven()
                ? CheckCommand.reports(cluster.connect(resources), limit)
                : Map.of("This machine", MemberReport.afterPruning(new Config(), limit));
        reports.forEach(CacheCommand::print);
        return reports.values().stream().allMatch(MemberReport.class::isInstance) ? 0 : ExitCodes.FAILED;
    }

    private static void print(String where, Object found) {
        if (!(found instanceof MemberReport report)) {
            System.out.println(where + ": " + found);
            return;
        }
        System.out.println(
                where + ": " + report.cacheDirectory() + (report.cache().isEmpty() ? " is empty" : ""));
        Table table = new Table("Size", "Last used", "In use", "Content");
        for (MemberReport.CacheEntry entry : report.cache()) {
            table.add(
                    Units.megabytes(entry.bytes()),
                    entry.lastUsed().truncatedTo(ChronoUnit.SECONDS),
                    entry.inUse() ? "yes" : "no",
                    entry.description());
        }
        System.out.print(report.cache().isEmpty() ? "" : table);
    }
}
