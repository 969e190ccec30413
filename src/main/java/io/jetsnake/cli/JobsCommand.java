package io.jetsnake.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.metrics.JobMetrics;
import io.jetsnake.RunningStage;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.JobSummary;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Times;
import io.jetsnake.client.records.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "jobs",
        description =
                "Lists a cluster's jobs, with each Python stage's load, and why a job has failed or has yet to start.")
final class JobsCommand extends ClusterCommand {
    private static final long SAMPLE_MILLIS = 2000;

    /** Members may collect metrics only every five seconds. */
    private static final int MAX_SAMPLES = 4;

    @Option(names = "--all", description = "Also jobs that have ended.")
    private boolean all;

    @Option(names = "--json", description = "Prints JSON, for scripts.")
    private boolean json;

    /** Its components are the fields of the JSON. */
    record Row(
            String id,
            @Nullable String name,
            String status,
            String submitted,
            @Nullable String ended,
            String note,
            List<StageLoad> stages) {}

    @Override
    int run(Resources resources) throws Exception {
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        List<JobSummary> jobs = JobSummary.of(hazelcast, all);
        Map<Long, JobMetrics> before = sample(jobs);
        Map<Long, JobMetrics> after = before;
        for (int i = 0; i < MAX_SAMPLES && !hasMovedOn(before, after); i++) {
            Thread.sleep(SAMPLE_MILLIS);
            after = sample(jobs);
        }
        List<Row> rows = new ArrayList<>();
        for (JobSummary summary : jobs) {
            Job job = summary.job();
            rows.add(new Row(
                    job.getIdString(),
                    job.getName(),
                    summary.status(),
                    summary.submitted().toString(),
                    Objects.toString(summary.ended(), null),
                    summary.note(),
                    StageLoad.of(
                            before.getOrDefault(job.getId(), JobMetrics.empty()),
                            after.getOrDefault(job.getId(), JobMetrics.empty()),
                            versionsOf(hazelcast, job))));
        }
        System.out.print(
                json
                        ? Json.MAPPER
                                        .writerWithDefaultPrettyPrinter()
                                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                                        .writeValueAsString(rows)
                                + "\n"
                        : asText(rows));
        return 0;
    }

    private static Map<Long, JobMetrics> sample(List<JobSummary> jobs) {
        Map<Long, JobMetrics> metrics = new HashMap<>();
        jobs.stream()
                .filter(summary -> summary.status().equals("RUNNING"))
                .forEach(summary -> metrics.put(summary.job().getId(), JobControl.metricsOf(summary.job())));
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
            return then.get(StageLoad.ITEMS).isEmpty() || StageLoad.timeOf(now.getValue()) > StageLoad.timeOf(then);
        });
    }

    private static String asText(List<Row> jobs) {
        Table table = new Table(
                "Id",
                "Name",
                "Status",
                "Stage",
                "Workers",
                "Items/s",
                "Busy",
                "Batch",
                "Restarts",
                "Version",
                "Submitted",
                "Ended");
        StringBuilder notes = new StringBuilder();
        for (Row job : jobs) {
            String name = Objects.requireNonNullElse(job.name, "-");
            if (job.stages.isEmpty()) {
                table.add(
                        job.id,
                        name,
                        job.status,
                        "-",
                        "-",
                        "-",
                        "-",
                        "-",
                        "-",
                        "-",
                        time(job.submitted),
                        time(job.ended));
            }
            for (StageLoad stage : job.stages) {
                table.add(
                        job.id,
                        name,
                        job.status,
                        stage.name(),
                        stage.workers(),
                        figure("%,.0f", stage.itemsPerSecond(), 1),
                        figure("%.0f%%", stage.busyShare(), 100),
                        figure("%,.1f", stage.batchSize(), 1),
                        stage.restarts(),
                        Objects.requireNonNullElse(stage.versions(), "-"),
                        time(job.submitted),
                        time(job.ended));
            }
            if (!job.note.isEmpty()) {
                notes.append("\n" + job.id + (job.name == null ? "" : " " + job.name) + ":\n" + job.note.indent(2));
            }
        }
        return table + Table.printable(notes.toString());
    }

    private static String figure(String format, @Nullable Double value, int factor) {
        return value == null ? "-" : String.format(Locale.ROOT, format, value * factor);
    }

    private static String time(@Nullable String instant) {
        return instant == null ? "-" : Times.withSeconds(Instant.parse(instant));
    }
}
