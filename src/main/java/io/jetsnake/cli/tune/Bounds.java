package io.jetsnake.cli.tune;

/**
 * What the user will accept; infinite for no bound.
 *
 * @param rate the items a second that a setting must keep up with, and at which its latency counts; 0 for full load
 */
record Bounds(double p99Millis, double memoryMiB, double rate) {
    boolean allow(Measurement measurement) {
        return allowLatency(measurement) && allowMemory(measurement) && measurement.rate() >= rate;
    }

    boolean allowLatency(Measurement measurement) {
        return measurement.p99Millis().median() <= p99Millis;
    }

    boolean allowMemory(Measurement measurement) {
        return measurement.memoryMiB().median() <= memoryMiB;
    }
}
