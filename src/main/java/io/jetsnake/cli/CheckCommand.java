package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.jetsnake.MemberReport;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.options.HandlerOptions;
import io.jetsnake.cli.options.Units;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.member.EachMember;
import java.io.ByteArrayInputStream;
import java.io.ObjectInputStream;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Shows how each member is set up, and builds and imports a project there, which warms the cache.")
final class CheckCommand extends ClusterCommand {
    @Parameters(arity = "0..1", paramLabel = "PROJECT_OR_FILE", description = HandlerOptions.PROJECT)
    private @Nullable String project;

    @Mixin
    private HandlerOptions handler;

    /** Each member's {@link MemberReport}, or the reason that it has none. */
    static Map<String, Object> reports(Session session, long maxCacheBytes) throws Exception {
        IMap<String, byte[]> map = session.temporary(HazelcastInstance::getMap);
        session.run(EachMember.report(map.getName(), maxCacheBytes)).join();
        Map<String, Object> reports = new TreeMap<>();
        for (Map.Entry<String, byte[]> report : map) {
            reports.put(
                    report.getKey(), new ObjectInputStream(new ByteArrayInputStream(report.getValue())).readObject());
        }
        return reports;
    }

    @Override
    int run(Resources resources) throws Exception {
        PythonServiceConfig config = project == null ? null : handler.toConfig(project);
        Session session = cluster.connectOrEmbed(resources);
        Map<String, Object> reports = reports(session, Long.MAX_VALUE);
        reports.forEach(CheckCommand::print);
        if (config != null) {
            long started = System.nanoTime();
            session.run(EachMember.start(config)).join();
            System.out.printf(
                    Locale.ROOT,
                    "%s:%s is built and imported on every member, in %.1f s%n",
                    config.handlerModule(),
                    config.handlerFunction(),
                    (System.nanoTime() - started) / 1e9);
            return 0;
        }
        return reports.values().stream().allMatch(MemberReport.class::isInstance) ? 0 : ExitCodes.FAILED;
    }

    private static void print(String member, Object found) {
        Table table = new Table("Member", member);
        if (found instanceof MemberReport report) {
            long bytes = report.cache().stream()
                    .mapToLong(MemberReport.CacheEntry::bytes)
                    .sum();
            table.add("  Python", report.pythonVersion() + " at " + report.python());
            table.add("  Work in", String.join(", ", report.workDirectories()));
            table.add(
                    "  Cache",
                    report.cacheDirectory() == null
                            ? "none is usable"
                            : report.cacheDirectory() + " (entries: "
                                    + report.cache().size() + ", " + Units.megabytes(bytes) + ")");
            table.add("  Uploads", report.uploadEnabled() ? "on" : "off: only local: projects can run");
        } else {
            table.add("  Problem", found);
        }
        System.out.print(table);
    }
}
