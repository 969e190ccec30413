package io.jetsnake.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Measurements of several contenders that took turns, so that the machine's moods hit them all alike. */
record Rounds<C, M>(Map<C, List<M>> measurements) {
    static final int COUNT = Integer.getInteger("rounds", 5);

    interface Trial<C, M> {
        M run(C contender) throws Exception;
    }

    /** One extra round comes first, to warm the JVM up. */
    static <C, M> Rounds<C, M> of(List<C> contenders, Trial<C, M> trial) throws Exception {
        for (C contender : contenders) {
            trial.run(contender);
        }
        return cold(contenders, trial);
    }

    /** For trials that start processes of their own. */
    static <C, M> Rounds<C, M> cold(List<C> contenders, Trial<C, M> trial) throws Exception {
        Map<C, List<M>> measurements = new LinkedHashMap<>();
        for (int round = 0; round < COUNT; round++) {
            for (C contender : contenders) {
                measurements
                        .computeIfAbsent(contender, key -> new ArrayList<>())
                        .add(trial.run(contender));
            }
        }
        return new Rounds<>(measurements);
    }

    double median(C contender, ToDoubleFunction<M> figure) {
        double[] sorted = sorted(contender, figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    void print(String title, ToDoubleFunction<M> figure) {
        System.out.println("\n" + title);
        for (C contender : measurements.keySet()) {
            double[] sorted = sorted(contender, figure);
            System.out.printf(
                    Locale.ROOT,
                    "  %-28s %9.3f  (%.3f to %.3f)%n",
                    contender,
                    median(contender, figure),
                    sorted[0],
                    sorted[sorted.length - 1]);
        }
    }

    void printRatio(C numerator, C denominator, ToDoubleFunction<M> figure) {
        printFigure(numerator + " / " + denominator, median(numerator, figure) / median(denominator, figure));
    }

    static void printFigure(String name, double value) {
        System.out.printf(Locale.ROOT, "  => %s: %.2f%n", name, value);
    }

    private double[] sorted(C contender, ToDoubleFunction<M> figure) {
        return measurements.get(contender).stream().mapToDouble(figure).sorted().toArray();
    }
}
