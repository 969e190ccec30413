package io.jetsnake.cli.options;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.client.UsageException;
import java.util.Comparator;
import java.util.stream.Stream;
import picocli.CommandLine.Parameters;

/** Names a job. */
public final class JobOptions {
    @Parameters(index = "0", paramLabel = "JOB", description = "Its name or id, as 'jetsnake jobs' shows it.")
    private String wanted;

    /** The latest with that name, also if it has ended. */
    public Job findAny(HazelcastInstance hazelcast) {
        return named(hazelcast)
                .max(Comparator.comparing(Job::getSubmissionTime))
                .orElseThrow(() ->
                        new UsageException("no job has the name or id '" + wanted + "'. See 'jetsnake jobs --all'"));
    }

    /** One that has not ended. */
    public Job find(HazelcastInstance hazelcast) {
        return named(hazelcast)
                .filter(candidate -> !candidate.getStatus().isTerminal())
                .findAny()
                .orElseThrow(() -> new UsageException(
                        "no active job has the name or id '" + wanted + "'. See 'jetsnake jobs --all'"));
    }

    private Stream<Job> named(HazelcastInstance hazelcast) {
        return hazelcast.getJet().getJobs().stream()
                .filter(candidate -> wanted.equals(candidate.getIdString()) || wanted.equals(candidate.getName()));
    }
}
