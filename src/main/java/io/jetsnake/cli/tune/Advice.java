package io.jetsnake.cli.tune;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The setting to use, and what keeps it from being faster.
 *
 * @param baseline the defaults, or the candidate that is nearest to them
 */
record Advice(Measurement recommended, Measurement baseline, Bottleneck bottleneck) {
    /** What a setting has to gain on the baseline, at least. */
    private static final double MARGIN = 0.05;
    /** Repeats within one job understate the noise between jobs, and a noisy best must not let a poor setting through. */
    private static final double MIN_NOISE = 0.02;

    private static final double MAX_NOISE = 0.04;
    /** The fewest workers, and no maximum batch size without a reason. */
    private static final Comparator<Candidate> SIMPLEST =
            Comparator.comparingInt(Candidate::parallelism).thenComparingInt(setting -> -setting.batchSize());

    private static final double MOST = 0.5;
    static final double SATURATED = 0.85;

    enum Bottleneck {
        HANDLER("handler", "The time goes into the handler's work on each item. See where with --profile."),
        PER_CALL_OVERHEAD(
                "per-call overhead",
                "Most of a call is a fixed cost, whatever the batch. Move it out of the handler, into the import."),
        TRANSPORT(
                "transport",
                "The handler is quick, and most of the time goes into moving items. Smaller items would help."),
        CORES(
                "cores",
                "The workers and the JVM use all of this machine's cores. A faster handler or more machines would help.");

        final String label;
        final String explanation;

        Bottleneck(String label, String explanation) {
            this.label = label;
            this.explanation = explanation;
        }
    }

    static Advice of(Measurement chosen, List<Measurement> measurements, Candidate baseline) {
        return new Advice(chosen, find(measurements, baseline), bottleneckOf(chosen, measurements));
    }

    /** The baseline, unless it is beaten or out of bounds. Then, the simplest setting within noise of the best. */
    static Optional<Measurement> choose(List<Measurement> measurements, Candidate baseline, Bounds bounds) {
        Measurement base = find(measurements, baseline);
        double toBeat = bounds.allow(base)
                ? Math.max(base.rate() * (1 + MARGIN), base.itemsPerSecond().max())
                : 0;
        return simplestOfTheBest(measurements.stream()
                        .filter(each -> bounds.allow(each) && each.rate() > toBeat)
                        .toList())
                .or(() -> Optional.of(base).filter(bounds::allow));
    }

    private static Measurement find(List<Measurement> measurements, Candidate setting) {
        return measurements.stream()
                .filter(each -> each.setting().equals(setting))
                .findAny()
                .orElseThrow();
    }

    private static Optional<Measurement> simplestOfTheBest(List<Measurement> allowed) {
        return allowed.stream()
                .max(Comparator.comparingDouble(Measurement::rate))
                .flatMap(best -> {
                    double noise = Math.max(
                            MIN_NOISE, Math.min(MAX_NOISE, best.itemsPerSecond().noise()));
                    return allowed.stream()
                            .filter(candidate -> candidate.rate() >= best.rate() * (1 - noise))
                            .min(Comparator.comparing(Measurement::setting, SIMPLEST));
                });
    }

    private static Bottleneck bottleneckOf(Measurement chosen, List<Measurement> measurements) {
        List<Measurement> alike = measurements.stream()
                .filter(measured ->
                        measured.setting().parallelism() == chosen.setting().parallelism())
                .toList();
        Measurement smallest = alike.stream()
                .min(Comparator.comparingDouble(Measurement::meanBatch))
                .orElseThrow();
        Measurement largest = alike.stream()
                .max(Comparator.comparingDouble(Measurement::meanBatch))
                .orElseThrow();
        if (measurements.stream().allMatch(measured -> measured.busyShare() < MOST)) {
            return Bottleneck.TRANSPORT;
        }
        if (largest.meanBatch() >= 2 * smallest.meanBatch()) {
            double perItem = Math.max(0, largest.handlerMillisPerCall() - smallest.handlerMillisPerCall())
                    / (largest.meanBatch() - smallest.meanBatch());
            double perCall = smallest.handlerMillisPerCall() - perItem * smallest.meanBatch();
            if (perCall > perItem * chosen.meanBatch()) {
                return Bottleneck.PER_CALL_OVERHEAD;
            }
        }
        return chosen.cpuShare() > SATURATED ? Bottleneck.CORES : Bottleneck.HANDLER;
    }
}
