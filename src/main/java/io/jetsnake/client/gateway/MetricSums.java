package io.jetsnake.client.gateway;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.metrics.JobMetrics;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.core.metrics.MetricNames;
import com.hazelcast.jet.core.metrics.MetricTags;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.plan.PlanRun;
import io.jetsnake.internal.metrics.Meter;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A job's metrics as JSON, added up for a Python program. */
final class MetricSums {
    /** Those that count batches, where a job has them. */
    private static final Set<String> ITEM_COUNTS = Set.of(
            MetricNames.RECEIVED_COUNT,
            MetricNames.EMITTED_COUNT,
            MetricNames.QUEUES_SIZE,
            MetricNames.DISTRIBUTED_ITEMS_IN,
            MetricNames.DISTRIBUTED_ITEMS_OUT);

    private static final Set<String> TROUBLES =
            Set.of("pythonFailures", "pythonLateRecords", "pythonStrayFiles", "pythonGuardedCells");

    private MetricSums() {}

    /** For each stage, each metric over its processors. */
    static String byStage(Job job) throws IOException {
        JobMetrics metrics = JobControl.metricsOf(job);
        Set<String> misleading = PlanRun.hasBatches(job) ? ITEM_COUNTS : Set.of();
        Map<String, Map<String, Long>> stages = new TreeMap<>();
        for (String name : metrics.metrics()) {
            for (Measurement measurement : metrics.get(name)) {
                String stage = measurement.tag(MetricTags.VERTEX);
                if (stage != null && !misleading.contains(name) && !name.equals(Meter.PID)) {
                    Meter.merge(stages.computeIfAbsent(stage, key -> new TreeMap<>()), name, measurement.value());
                }
            }
        }
        Map<String, Object> document = new TreeMap<>();
        stages.forEach((stage, sums) -> document.put(stage, withFractions(sums)));
        return new ObjectMapper().writeValueAsString(document);
    }

    /** The job's sum of each of the user's metrics, and of those of ours that tell of trouble. */
    static String ofJob(Job job) throws IOException {
        JobMetrics metrics = JobControl.metricsOf(job);
        Map<String, Long> sums = new TreeMap<>();
        for (String name : metrics.metrics()) {
            for (Measurement measurement : metrics.get(name)) {
                boolean isShown = name.matches("python[A-Z].*")
                        ? TROUBLES.contains(name) && measurement.value() != 0
                        : "true".equals(measurement.tag(MetricTags.USER));
                if (isShown) {
                    sums.merge(name, measurement.value(), Long::sum);
                }
            }
        }
        return new ObjectMapper().writeValueAsString(withFractions(sums));
    }

    private static Map<String, Number> withFractions(Map<String, Long> sums) {
        Map<String, Number> values = new TreeMap<>();
        sums.keySet().stream()
                .filter(name -> !name.endsWith(Meter.BILLIONTHS))
                .forEach(name -> values.put(name, Meter.valueOf(sums, name)));
        return values;
    }
}
