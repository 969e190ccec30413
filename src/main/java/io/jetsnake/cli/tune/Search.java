package io.jetsnake.cli.tune;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Chooses which settings to measure: batch sizes with the fewest workers, then more workers, then batch sizes again. */
final class Search {
    /** A step that gains less is flat. One flat step may be noise, so it takes two to end a climb. */
    private static final double MIN_GAIN = 1.04;

    /** Empty once the time is up. */
    interface Bench {
        Optional<Measurement> measure(Candidate setting) throws Exception;
    }

    private final List<Integer> parallelisms;
    private final List<Integer> batchSizes;
    private final Bounds bounds;
    private final double longestCallMillis;
    private final Bench bench;
    private final Map<Candidate, Measurement> measured = new TreeMap<>();
    private boolean outOfTime;

    /** The candidates are in ascending order. The search skips batches whose calls would take longer than given. */
    Search(List<Integer> parallelisms, List<Integer> batchSizes, Bounds bounds, double longestCallMillis, Bench bench) {
        this.parallelisms = parallelisms;
        this.batchSizes = batchSizes;
        this.bounds = bounds;
        this.longestCallMillis = longestCallMillis;
        this.bench = bench;
    }

    void exhaustive() throws Exception {
        for (int parallelism : parallelisms) {
            for (int batchSize : batchSizes) {
                measure(new Candidate(parallelism, batchSize));
            }
        }
    }

    void guided() throws Exception {
        climb(batchSizes.stream()
                .map(size -> new Candidate(parallelisms.get(0), size))
                .toList());
        if (measured.isEmpty()) {
            return;
        }
        int batchSize = leader().batchSize();
        climb(parallelisms.stream()
                .map(parallelism -> new Candidate(parallelism, batchSize))
                .toList());
        // More workers can move the bottleneck to the JVM, where larger batches help again.
        Candidate leader = leader();
        climb(batchSizes.stream()
                .filter(size -> size >= leader.batchSize())
                .map(size -> new Candidate(leader.parallelism(), size))
                .toList());
    }

    List<Measurement> measurements() {
        return List.copyOf(measured.values());
    }

    boolean ranOutOfTime() {
        return outOfTime;
    }

    private Candidate leader() {
        return Advice.choose(measurements(), bounds)
                .orElseGet(() -> measured.values().stream()
                        .min(Comparator.comparing(Measurement::setting))
                        .orElseThrow())
                .setting();
    }

    private void climb(List<Candidate> steps) throws Exception {
        double best = 0;
        int flat = 0;
        Measurement previous = null;
        for (Candidate step : steps) {
            if (flat == 2 || (flat == 1 && previous != null && isTooSlowToGrow(previous, step))) {
                return;
            }
            previous = measure(step).orElse(null);
            if (previous == null) {
                return;
            }
            flat = bounds.allow(previous) && previous.rate() > best * MIN_GAIN ? 0 : flat + 1;
            best = bounds.allow(previous) ? Math.max(best, previous.rate()) : best;
        }
    }

    private boolean isTooSlowToGrow(Measurement previous, Candidate next) {
        return previous.handlerMillisPerCall()
                        * next.batchSize()
                        / previous.setting().batchSize()
                > longestCallMillis;
    }

    private Optional<Measurement> measure(Candidate setting) throws Exception {
        if (!measured.containsKey(setting) && !outOfTime) {
            Optional<Measurement> result = bench.measure(setting);
            result.ifPresent(measurement -> measured.put(setting, measurement));
            outOfTime = result.isEmpty();
        }
        return Optional.ofNullable(measured.get(setting));
    }
}
