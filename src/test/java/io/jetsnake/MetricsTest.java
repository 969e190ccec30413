package io.jetsnake;

import static io.jetsnake.PythonTransforms.tryMapStatefulUsingPythonBatch;
import static io.jetsnake.PythonTransforms.tryMapUsingPythonBatch;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.metrics.JobMetrics;
import com.hazelcast.jet.core.metrics.Measurement;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Percentiles, fractions, histograms and failures by kind, in each kind of stage. */
class MetricsTest extends WithProject {
    enum Kind {
        PLAIN,
        POOL,
        UPDATABLE,
        STATEFUL
    }

    @ParameterizedTest
    @EnumSource
    void eachKindOfStagePublishesThem(Kind kind) {
        PythonServiceConfig config = project.handler("""
                import jetsnake, os, time
                context = jetsnake.context()
                def transform_list(items, states=None):
                    time.sleep(0.05)
                    context.gauge('last').set(0.5 if items == ['first'] else 5)
                    if items == ['crash']:
                        os._exit(1)
                    context.lookup('limits', items)
                    context.gauge('drift').set(-2.37)
                    context.gauge('drift').set(float('nan'))
                    context.histogram('score', [0.5, 1]).observe(float(items[0]))
                    return [None if items == ['0'] else 'fine']
                """)
                .setMaxBatchSize(1)
                .addLookupMap("limits", String.class)
                .setUpdatable(kind == Kind.UPDATABLE);
        if (kind == Kind.POOL) {
            config.setWorkers(1, 1);
        }
        Job job = Jobs.start(
                Jobs.member(),
                List.of("first", "crash", "0", "0.75", "0.5", "7"),
                stage -> stage.apply(
                                kind == Kind.STATEFUL
                                        ? tryMapStatefulUsingPythonBatch((String item) -> 1, config, String.class)
                                        : tryMapUsingPythonBatch(config, String.class))
                        .setLocalParallelism(1),
                Jobs.<PythonResult<String, String>>newList(),
                new JobConfig().setStoreMetricsAfterJobCompletion(true));
        job.join();
        JobMetrics metrics = job.getMetrics();
        Map<String, Long> sums = metrics.metrics().stream()
                .collect(Collectors.toMap(
                        name -> name,
                        name -> metrics.get(name).stream()
                                .mapToLong(Measurement::value)
                                .sum()));

        assertThat(sums)
                .containsAllEntriesOf(Map.of(
                        "pythonFailures",
                        3L,
                        "pythonFailures.crash",
                        1L,
                        "pythonFailures.exception",
                        1L,
                        "pythonFailures.invalid_value",
                        1L,
                        "pythonLookups",
                        5L,
                        "drift",
                        -2L,
                        "drift.billionths",
                        -370_000_000L));
        assertThat(sums)
                .containsAllEntriesOf(Map.of(
                        "score.le.0.5",
                        2L,
                        "score.le.1.0",
                        3L,
                        "score.le.+Inf",
                        4L,
                        "score.count",
                        4L,
                        "score.sum",
                        8L,
                        "score.sum.billionths",
                        250_000_000L));
        assertThat(sums)
                .containsKey("pythonLookupTime")
                .containsEntry("last", 5L)
                .containsEntry("last.billionths", 0L);
        assertThat(sums.get("pythonCallMicrosP50")).isBetween(45_000L, sums.get("pythonCallMicrosP99"));
        assertThat(sums.get("pythonLatencyMicrosP50")).isBetween(45_000L, sums.get("pythonLatencyMicrosP99"));
    }
}
