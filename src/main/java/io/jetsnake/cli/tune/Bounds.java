package io.jetsnake.cli.tune;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the user will accept; infinite for no bound.
 *
 * @param rate the items a second that a setting must keep up with, and at which its latency counts; 0 for full load
 */
record Bounds(double p99Millis, double memoryMiB, double rate) {
    boolean allow(Measurement measurement) {
        return missedBy(measurement).isEmpty();
    }

    /** The flags of the bounds that it does not meet. */
    List<String> missedBy(Measurement measurement) {
        return Stream.of(
                        measurement.rate() >= rate ? "" : "--rate",
                        measurement.p99Millis().median() <= p99Millis ? "" : "--max-p99",
                        allowMemory(measurement) ? "" : "--max-memory")
                .filter(flag -> !flag.isEmpty())
                .toList();
    }

    boolean isAny() {
        return rate > 0 || Double.isFinite(p99Millis) || Double.isFinite(memoryMiB);
    }

    boolean allowMemory(Measurement measurement) {
        return measurement.memoryMiB().median() <= memoryMiB;
    }
}
