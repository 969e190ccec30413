package io.jetsnake.cli.tune;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;

/**
 * Chooses which settings to measure: the defaults, then other numbers of workers, then smaller batches. A setting that
 * beats the defaults has to do so twice.
 */
final class Search {
    /** A step that gains less is flat. */
    private static final double MIN_GAIN = 1.04;

    /** Empty once the time is up. */
    interface Bench {
        /** Some time is kept for confirming the best setting. */
        Optional<Measurement> measure(Candidate setting, boolean confirming) throws Exception;
    }

    private final List<Integer> parallelisms;
    private final List<Integer> batchSizes;
    private final Candidate baseline;
    private final Bounds bounds;
    private final Bench bench;
    private final Map<Candidate, Measurement> measured = new TreeMap<>();
    private final Set<Candidate> confirmed = new HashSet<>();
    private boolean outOfTime;

    /** The candidates are in ascending order, and the baseline is among them. */
    Search(List<Integer> parallelisms, List<Integer> batchSizes, Candidate baseline, Bounds bounds, Bench bench) {
        this.parallelisms = parallelisms;
        this.batchSizes = batchSizes;
        this.baseline = baseline;
        this.bounds = bounds;
        this.bench = bench;
    }

    void exhaustive() throws Exception {
        measure(baseline);
        for (int parallelism : parallelisms) {
            for (int batchSize : batchSizes) {
                measure(new Candidate(parallelism, batchSize));
            }
        }
        confirm();
    }

    void guided() throws Exception {
        Optional<Measurement> first = measure(baseline);
        if (first.isEmpty()) {
            return;
        }
        Measurement workers = varyParallelism(first.get(), bounds::allowMemory);
        Measurement batches = lowerBatchSize(workers);
        if (!batches.setting().equals(workers.setting())
                || !bounds.allow(batches)) { // Other batches may want other workers.
            varyParallelism(batches, bounds::allow);
        }
        confirm();
    }

    List<Measurement> measurements() {
        return List.copyOf(measured.values());
    }

    /** Empty if nothing is within the bounds. */
    Optional<Advice> advice() {
        boolean anyWillDo = !bounds.allow(requireNonNull(measured.get(baseline)));
        List<Measurement> trusted = measurements().stream()
                .filter(each -> anyWillDo || each.setting().equals(baseline) || confirmed.contains(each.setting()))
                .toList();
        return Advice.choose(trusted, baseline, bounds).map(chosen -> Advice.of(chosen, measurements(), baseline));
    }

    boolean ranOutOfTime() {
        return outOfTime;
    }

    /** Upwards while that gains, and otherwise downwards. Returns the fastest that is acceptable, if there is one. */
    private Measurement varyParallelism(Measurement start, Predicate<Measurement> acceptable) throws Exception {
        Measurement best = start;
        int at = parallelisms.indexOf(start.setting().parallelism());
        // Once the cores are full, what more workers seem to gain is noise.
        for (int i = at + 1;
                i < parallelisms.size() && bounds.allowMemory(best) && best.cpuShare() <= Advice.SATURATED;
                i++) {
            Measurement next = measure(
                            new Candidate(parallelisms.get(i), start.setting().batchSize()))
                    .orElse(null);
            if (next == null || !bounds.allowMemory(next) || !gains(next, best)) {
                break;
            }
            best = next;
        }
        for (int i = at - 1;
                i >= 0 && (best.setting().parallelism() <= start.setting().parallelism() || !acceptable.test(best));
                i--) {
            Measurement next = measure(
                            new Candidate(parallelisms.get(i), start.setting().batchSize()))
                    .orElse(null);
            if (next == null || next.rate() < bounds.rate() || (acceptable.test(best) && !gains(next, best))) {
                break;
            }
            best = next;
        }
        return best;
    }

    /** A maximum near the size that the stage chooses by itself would change nothing. */
    private Measurement lowerBatchSize(Measurement start) throws Exception {
        Measurement best = start;
        for (int i = batchSizes.size() - 1; i >= 0; i--) {
            if (batchSizes.get(i) > best.meanBatch() * 2 / 3) {
                continue;
            }
            Measurement next = measure(new Candidate(start.setting().parallelism(), batchSizes.get(i)))
                    .orElse(null);
            if (next == null
                    || (bounds.allow(best) && !gains(next, best))
                    || (next.rate() < bounds.rate() && !gains(next, best))) {
                break;
            }
            best = next;
        }
        return best;
    }

    /** Jobs differ more than the repeats within one do. So the baseline keeps its better figure, and a rival its worse. */
    private void confirm() throws Exception {
        while (measured.containsKey(baseline) && bounds.allow(measured.get(baseline))) {
            Candidate chosen = Advice.choose(measurements(), baseline, bounds)
                    .orElseThrow()
                    .setting();
            if (chosen.equals(baseline) || confirmed.contains(chosen)) {
                return;
            }
            if (confirmed.isEmpty()) {
                run(baseline, true)
                        .filter(bounds::allow)
                        .ifPresent(again -> measured.merge(
                                baseline, again, BinaryOperator.maxBy(Comparator.comparingDouble(Measurement::rate))));
            }
            Optional<Measurement> again = run(chosen, true);
            if (again.isEmpty()) {
                return;
            }
            measured.merge(
                    chosen,
                    again.get(),
                    BinaryOperator.minBy(Comparator.<Measurement, Boolean>comparing(bounds::allow)
                            .thenComparingDouble(Measurement::rate)));
            confirmed.add(chosen);
        }
    }

    private static boolean gains(Measurement next, Measurement best) {
        return next.rate() > best.rate() * MIN_GAIN;
    }

    private Optional<Measurement> measure(Candidate setting) throws Exception {
        if (!measured.containsKey(setting)) {
            run(setting, false).ifPresent(measurement -> measured.put(setting, measurement));
        }
        return Optional.ofNullable(measured.get(setting));
    }

    private Optional<Measurement> run(Candidate setting, boolean confirming) throws Exception {
        Optional<Measurement> result = outOfTime && !confirming ? Optional.empty() : bench.measure(setting, confirming);
        outOfTime |= result.isEmpty();
        return result;
    }
}
