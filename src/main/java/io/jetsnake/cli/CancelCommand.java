package io.jetsnake.cli;

import com.hazelcast.jet.Job;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.Resources;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "cancel", description = "Cancels a job, and waits until it has cleaned up.")
final class CancelCommand implements Callable<Integer> {
    @Mixin
    private JobOptions wanted;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            Job job = wanted.find(cluster.connect(resources).hazelcast());
            JobControl.cancel(job);
            System.err.println("Cancelled " + job.getIdString());
        }
        return 0;
    }
}
