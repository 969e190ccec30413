package io.jetsnake.cli.tune;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The setting to use, and what keeps it from being faster. */
record Advice(Measurement recommended, Bottleneck bottleneck) {
    /** Repeats within one job understate the noise between jobs, and a noisy best must not let a poor setting through. */
    private static final double MIN_NOISE = 0.02;

    private static final double MAX_NOISE = 0.04;
    private static final double MOST = 0.5;
    private static final double SATURATED = 0.85;

    enum Bottleneck {
        HANDLER("handler", "The time goes into the handler's work on each item. See where with --profile."),
        PER_CALL_OVERHEAD(
                "per-call overhead",
                "Most of a call is a fixed cost, whatever the batch. Move it out of the handler, into the import."),
        TRANSPORT(
                "transport",
                "The handler is quick, and most of the time goes into moving items. Smaller items would help."),
        CORES("cores", "The workers use all of this machine's cores. A faster handler or more machines would help.");

        final String label;
        final String explanation;

        Bottleneck(String label, String explanation) {
            this.label = label;
            this.explanation = explanation;
        }
    }

    /** Empty if nothing is within the bounds. */
    static Optional<Advice> of(List<Measurement> measurements, Bounds bounds) {
        return choose(measurements, bounds).map(chosen -> new Advice(chosen, bottleneckOf(chosen, measurements)));
    }

    /** The smallest setting within noise of the best. */
    static Optional<Measurement> choose(List<Measurement> measurements, Bounds bounds) {
        List<Measurement> allowed = measurements.stream().filter(bounds::allow).toList();
        return allowed.stream()
                .max(Comparator.comparingDouble(Measurement::rate))
                .flatMap(best -> {
                    double noise = Math.max(
                            MIN_NOISE, Math.min(MAX_NOISE, best.itemsPerSecond().noise()));
                    return allowed.stream()
                            .filter(candidate -> candidate.rate() >= best.rate() * (1 - noise))
                            .min(Comparator.comparing(Measurement::setting));
                });
    }

    private static Bottleneck bottleneckOf(Measurement chosen, List<Measurement> measurements) {
        // With the fewest workers, a call's time is not stretched by waiting for a core.
        int fewest = measurements.stream()
                .mapToInt(measured -> measured.setting().parallelism())
                .min()
                .orElseThrow();
        List<Measurement> alone = measurements.stream()
                .filter(measured -> measured.setting().parallelism() == fewest)
                .toList();
        Measurement smallest = alone.stream()
                .min(Comparator.comparingDouble(Measurement::meanBatch))
                .orElseThrow();
        Measurement largest = alone.stream()
                .max(Comparator.comparingDouble(Measurement::meanBatch))
                .orElseThrow();
        if (Math.max(chosen.busyShare(), largest.busyShare()) < MOST) {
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
