package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.cli.output.Profile;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobWatch;
import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "profile", description = "Shows where a running job's handlers spend their time.")
final class ProfileCommand extends ClusterCommand {
    private static final Duration LONGEST = Duration.ofHours(1);

    @Mixin
    private JobOptions wanted;

    @Option(names = "--for", paramLabel = "TIME", description = "Default: 10s.")
    private Duration length = Duration.ofSeconds(10);

    @Override
    int run(Resources resources) throws Exception {
        if (length.isZero() || length.isNegative() || length.compareTo(LONGEST) > 0) {
            throw new UsageException("--for has to be more than nothing, and an hour at most");
        }
        Map<String, List<List<?>>> stages = new TreeMap<>();
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        for (JobWatch.Answer answer : new JobWatch(hazelcast, wanted.find(hazelcast)).profile(length, resources)) {
            if (answer.text().isEmpty()) {
                stages.computeIfAbsent(answer.stage().name(), unused -> new ArrayList<>())
                        .addAll(answer.profile());
            } else {
                System.err.println(Table.printable("No profile from " + answer.origin() + ": " + answer.text()));
            }
        }
        stages.forEach((stage, rows) -> System.out.println(Table.printable(stage) + "\n"
                + (rows.isEmpty() ? "No time was spent in the handler.\n" : table(rows))));
        return stages.isEmpty() ? ExitCodes.FAILED : 0;
    }

    private static Table table(List<List<?>> rows) {
        Table table = new Table("Own s", "Total s", "Function");
        Profile.costliest(rows)
                .forEach(line -> table.add(
                        Profile.seconds(line.ownSeconds()), Profile.seconds(line.totalSeconds()), line.function()));
        return table;
    }
}
