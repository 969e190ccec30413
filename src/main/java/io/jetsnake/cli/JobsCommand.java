package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.metrics.JobMetrics;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.core.metrics.MetricTags;
import io.jetsnake.RunningStage;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "jobs",
        description =
                "Lists a cluster's jobs, with each Python stage's rate, busy share, batch size, restarts and versions.")
final class JobsCommand implements Callable<Integer> {
    private static final String ITEMS = "pythonItems";
    private static final String WORKERS = "pythonWorkers";
    private static final long SAMPLE_MILLIS = 2000;
    /** Members may collect metrics only every five seconds. */
    private static final int MAX_SAMPLES = 4;

    @Option(names = "--all", description = "Also jobs that have ended.")
    private boolean all;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
            List<Job> jobs = hazelcast.getJet().getJobs().stream()
                    .filter(job -> all || !job.getStatus().isTerminal())
                    .toList();
            Map<Long, JobMetrics> before = sample(jobs);
            Map<Long, JobMetrics> after = before;
            for (int i = 0; i < MAX_SAMPLES && !hasMovedOn(before, after); i++) {
                Thread.sleep(SAMPLE_MILLIS);
                after = sample(jobs);
            }
            Table table = new Table(
                    "Id", "Name", "Status", "Stage", "Workers", "Items/s", "Busy", "Batch", "Restarts", "Version");
            for (Job job : jobs) {
                addRows(
                        table,
                        job,
                        versionsOf(hazelcast, job),
                        before.getOrDefault(job.getId(), JobMetrics.empty()),
                        after.getOrDefault(job.getId(), JobMetrics.empty()));
            }
            System.out.print(table);
        }
        return 0;
    }

    private static Map<Long, JobMetrics> sample(List<Job> jobs) {
        Map<Long, JobMetrics> metrics = new HashMap<>();
        jobs.stream()
                .filter(job -> job.getStatus() == JobStatus.RUNNING)
                .forEach(job -> metrics.put(job.getId(), JobControl.metricsOf(job)));
        return metrics;
    }

    private static Map<String, String> versionsOf(HazelcastInstance hazelcast, Job job) {
        try {
            return RunningStage.allOf(hazelcast, job).stream()
                    .collect(Collectors.toMap(RunningStage::name, stage -> VersionsCommand.summary(stage.versions())));
        } catch (JetException e) { // It has just ended.
            return Map.of();
        }
    }

    private static boolean hasMovedOn(Map<Long, JobMetrics> before, Map<Long, JobMetrics> after) {
        return after.entrySet().stream().allMatch(now -> {
            JobMetrics then = before.getOrDefault(now.getKey(), JobMetrics.empty());
            return then.get(ITEMS).isEmpty() || time(now.getValue()) > time(then);
        });
    }

    private static void addRows(
            Table table, Job job, Map<String, String> versions, JobMetrics before, JobMetrics after) {
        String name = Objects.requireNonNullElse(job.getName(), "-");
        List<String> stages = Stream.concat(
                        after.get(ITEMS).stream().map(items -> items.tag(MetricTags.VERTEX)),
                        versions.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        if (stages.isEmpty()) {
            table.add(job.getIdString(), name, job.getStatus());
        }
        for (String stage : stages) {
            JobMetrics then = before.filter(MetricTags.VERTEX, stage);
            JobMetrics now = after.filter(MetricTags.VERTEX, stage);
            long workers = now.get(WORKERS).isEmpty() ? now.get(ITEMS).size() : sum(now, WORKERS);
            double millis = then.get(ITEMS).isEmpty() ? 0 : time(now) - time(then);
            table.add(
                    job.getIdString(),
                    name,
                    job.getStatus(),
                    stage,
                    workers,
                    ratio("%,.0f", 1000.0 * (sum(now, ITEMS) - sum(then, ITEMS)), millis),
                    ratio(
                            "%.0f%%",
                            Math.min(
                                    100.0 * (sum(now, "pythonHandlerTime") - sum(then, "pythonHandlerTime")),
                                    100 * millis * workers),
                            millis * workers),
                    ratio("%,.1f", (double) sum(now, ITEMS), (double) sum(now, "pythonBatches")),
                    sum(now, "pythonRestarts"),
                    versions.getOrDefault(stage, "-"));
        }
    }

    /** A restart between the samples resets the counters, and then there is no figure. */
    private static String ratio(String format, double numerator, double denominator) {
        return denominator <= 0 || numerator < 0 ? "-" : String.format(Locale.ROOT, format, numerator / denominator);
    }

    private static long sum(JobMetrics metrics, String name) {
        return metrics.get(name).stream().mapToLong(Measurement::value).sum();
    }

    private static double time(JobMetrics metrics) {
        return metrics.get(ITEMS).stream()
                .mapToLong(Measurement::timestamp)
                .average()
                .orElse(0);
    }
}
