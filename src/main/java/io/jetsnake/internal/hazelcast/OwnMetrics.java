package io.jetsnake.internal.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.internal.metrics.DynamicMetricsProvider;
import com.hazelcast.internal.metrics.MetricDescriptor;
import com.hazelcast.internal.metrics.MetricsCollectionContext;
import com.hazelcast.internal.metrics.ProbeLevel;
import com.hazelcast.internal.metrics.ProbeUnit;
import com.hazelcast.jet.core.metrics.MetricTags;
import io.jetsnake.internal.metrics.Meter;
import java.util.Map;
import java.util.function.BiConsumer;

/** A processor that publishes its own metrics. Jet's public ones take no tags or fractions, and can never be removed. */
public interface OwnMetrics extends DynamicMetricsProvider {
    Map<String, ProbeUnit> UNITS = Map.of(
            Meter.HANDLER_TIME,
            ProbeUnit.MS,
            Meter.WAIT_TIME,
            ProbeUnit.MS,
            "pythonLookupTime",
            ProbeUnit.MS,
            Meter.MEMORY,
            ProbeUnit.BYTES,
            Meter.STATE_BYTES,
            ProbeUnit.BYTES);

    /** Gives the sink tags, and the metrics that have them. Any thread may ask. */
    void report(BiConsumer<Map<String, String>, Map<String, Long>> sink);

    @Override
    default void provideDynamicMetrics(MetricDescriptor processor, MetricsCollectionContext context) {
        report((tags, values) -> {
            MetricDescriptor tagged = processor.copy().withTag(MetricTags.USER, "true");
            tags.forEach(tagged::withTag);
            for (String name : values.keySet()) {
                ProbeUnit unit = UNITS.getOrDefault(name, ProbeUnit.COUNT);
                if (Meter.valueOf(values, name) instanceof Double value) {
                    // JMX keeps the fraction, while a job's metrics cut it off.
                    context.collect(tagged, name, ProbeLevel.INFO, unit, value.doubleValue());
                    context.collect(
                            tagged, name + Meter.BILLIONTHS, ProbeLevel.INFO, unit, Math.round(value % 1 * 1e9));
                } else if (!name.endsWith(Meter.BILLIONTHS)) {
                    context.collect(
                            tagged,
                            name,
                            ProbeLevel.INFO,
                            unit,
                            requireNonNull(values.get(name)).longValue());
                }
            }
        });
    }
}
