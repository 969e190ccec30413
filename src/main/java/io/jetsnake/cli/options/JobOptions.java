package io.jetsnake.cli.options;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.client.UsageException;
import picocli.CommandLine.Parameters;

/** Names a job that has not ended. */
public final class JobOptions {
    @Parameters(index = "0", paramLabel = "JOB", description = "Its name or id, as 'jetsnake jobs' shows it.")
    private String wanted;

    public Job find(HazelcastInstance hazelcast) {
        return hazelcast.getJet().getJobs().stream()
                .filter(candidate -> wanted.equals(candidate.getIdString()) || wanted.equals(candidate.getName()))
                .filter(candidate -> !candidate.getStatus().isTerminal())
                .findAny()
                .orElseThrow(() ->
                        new UsageException("no active job has the name or id '" + wanted + "'. See 'jetsnake jobs'"));
    }
}
