package io.jetsnake.cli;

import static io.jetsnake.client.JobControl.sum;

import com.hazelcast.jet.core.metrics.JobMetrics;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.core.metrics.MetricTags;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one Python stage has done between two samples of its job's metrics. A figure that is not known is null. */
record StageLoad(
        String name,
        long workers,
        @Nullable Double itemsPerSecond,
        @Nullable Double busyShare,
        @Nullable Double batchSize,
        long restarts,
        @Nullable String versions) {
    static final String ITEMS = "pythonItems";
    private static final String WORKERS = "pythonWorkers";

    /** @param versions a summary for each updatable stage */
    static List<StageLoad> of(JobMetrics before, JobMetrics after, Map<String, String> versions) {
        return Stream.concat(
                        after.get(ITEMS).stream().map(items -> items.tag(MetricTags.VERTEX)),
                        versions.keySet().stream())
                .distinct()
                .sorted()
                .map(stage -> of(
                        stage,
                        before.filter(MetricTags.VERTEX, stage),
                        after.filter(MetricTags.VERTEX, stage),
                        versions.get(stage)))
                .toList();
    }

    static double timeOf(JobMetrics metrics) {
        return metrics.get(ITEMS).stream()
                .mapToLong(Measurement::timestamp)
                .average()
                .orElse(0);
    }

    private static StageLoad of(String name, JobMetrics then, JobMetrics now, @Nullable String versions) {
        long workers = now.get(WORKERS).isEmpty() ? now.get(ITEMS).size() : sum(now, WORKERS);
        double millis = then.get(ITEMS).isEmpty() ? 0 : timeOf(now) - timeOf(then);
        double handling = (double) (sum(now, "pythonHandlerTime") - sum(then, "pythonHandlerTime"));
        return new StageLoad(
                name,
                workers,
                ratio(1000.0 * (sum(now, ITEMS) - sum(then, ITEMS)), millis),
                ratio(Math.min(handling, millis * workers), millis * workers),
                ratio((double) sum(now, ITEMS), (double) sum(now, "pythonBatches")),
                sum(now, "pythonRestarts"),
                versions);
    }

    /** A restart between the samples resets the counters, and then there is no figure. */
    private static @Nullable Double ratio(double numerator, double denominator) {
        return denominator <= 0 || numerator < 0 ? null : numerator / denominator;
    }
}
