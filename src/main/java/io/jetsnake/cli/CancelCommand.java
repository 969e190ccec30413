package io.jetsnake.cli;

import com.hazelcast.jet.Job;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cancel", description = "Cancels a job, and waits until it has cleaned up.")
final class CancelCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME_OR_ID", description = "As 'jetsnake jobs' shows it.")
    private String wanted;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            Job job = cluster.connect(resources).hazelcast().getJet().getJobs().stream()
                    .filter(candidate -> wanted.equals(candidate.getIdString()) || wanted.equals(candidate.getName()))
                    .filter(candidate -> !candidate.getStatus().isTerminal())
                    .findAny()
                    .orElseThrow(() -> new UsageException(
                            "no active job has the name or id '" + wanted + "'. See 'jetsnake jobs'"));
            JobControl.cancel(job);
            System.err.println("Cancelled " + job.getIdString());
        }
        return 0;
    }
}
