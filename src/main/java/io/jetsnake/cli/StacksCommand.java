package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobWatch;
import io.jetsnake.client.Resources;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "stacks", description = "Shows where each of a running job's Python processes is now.")
final class StacksCommand extends ClusterCommand {
    @Mixin
    private JobOptions wanted;

    @Override
    int run(Resources resources) throws Exception {
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        for (JobWatch.Answer answer : new JobWatch(hazelcast, wanted.find(hazelcast)).stacks(resources)) {
            System.out.println(
                    Table.printable(answer.origin() + "\n" + answer.text().indent(2)));
        }
        return 0;
    }
}
