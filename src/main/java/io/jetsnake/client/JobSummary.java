package io.jetsnake.client;

import static java.util.stream.Collectors.joining;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobNotFoundException;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.hazelcast.JobStorage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a job stands.
 *
 * @param ended null until it has
 * @param note why it has failed or is suspended; or else its recent fault, and what its set-up is doing. It may be empty.
 */
public record JobSummary(
        Job job, String status, Instant submitted, @Nullable Instant ended, String note) {
    private static final Duration FAILURE_WAIT = Duration.ofSeconds(10);

    /** In the order of their submission. */
    public static List<JobSummary> of(HazelcastInstance client, boolean withEnded) {
        List<Job> jobs = client.getJet().getJobs();
        Map<Long, Long> ends = JobStorage.completionTimes(client);
        List<JobSummary> summaries = new ArrayList<>();
        for (Job job : jobs) {
            try {
                if (withEnded || !job.getStatus().isTerminal()) {
                    summaries.add(of(client, job, ends.get(job.getId())));
                }
            } catch (JobNotFoundException e) {
                // A light job is forgotten as it ends.
            }
        }
        summaries.sort(Comparator.comparing(JobSummary::submitted).thenComparing(each -> each.job.getId()));
        return summaries;
    }

    private static JobSummary of(HazelcastInstance client, Job job, @Nullable Long end) {
        String status = JobControl.statusOf(job);
        String note = switch (status) {
            case "FAILED" -> failureOf(job);
            case "SUSPENDED" -> suspensionOf(job);
            case "STARTING", "NOT_RUNNING", "RUNNING" -> activityOf(new JobWatch(client, job), status);
            default -> "";
        };
        return new JobSummary(
                job,
                status,
                Instant.ofEpochMilli(job.getSubmissionTime()),
                end == null ? null : Instant.ofEpochMilli(end),
                note);
    }

    private static String activityOf(JobWatch watch, String status) {
        Stream<String> steps = !status.equals("STARTING")
                ? Stream.empty()
                : watch.stages().values().stream()
                        .filter(stage -> !stage.step().isEmpty())
                        .map(stage -> stage.name() + " on " + stage.member() + " is " + stage.step());
        return Stream.concat(watch.recentFault().stream(), steps).collect(joining("\n"));
    }

    private static String suspensionOf(Job job) {
        try {
            return Failures.withoutJavaFrames(job.getSuspensionCause().description());
        } catch (IllegalStateException e) { // It has just resumed.
            return "";
        }
    }

    private static String failureOf(Job job) {
        CompletableFuture<String> failure =
                job.getFuture().handle((done, error) -> error == null ? "" : Failures.describe(error));
        return Deadline.isDoneWithin(failure, FAILURE_WAIT) ? Failures.withoutJavaFrames(failure.join()) : "";
    }
}
