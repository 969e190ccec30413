package io.jetsnake.cli.tune;

/** What the user will accept; infinite for no bound. */
record Bounds(double p99Millis, double memoryMiB) {
    boolean allow(Measurement measurement) {
        return measurement.p99Millis().median() <= p99Millis
                && measurement.memoryMiB().median() <= memoryMiB;
    }
}
