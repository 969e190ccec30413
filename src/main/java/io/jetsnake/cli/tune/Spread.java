package io.jetsnake.cli.tune;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** A figure over the repeats of one trial. */
record Spread(double median, double min, double max) {
    static Spread of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return new Spread(
                (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2,
                sorted[0],
                sorted[sorted.length - 1]);
    }

    /** Half the range, as a share of the median. */
    double noise() {
        return median == 0 ? 0 : (max - min) / 2 / median;
    }

    static String rounded(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }

    @Override
    public String toString() {
        return rounded(median) + " +/-" + Math.round(100 * noise()) + "%";
    }
}
