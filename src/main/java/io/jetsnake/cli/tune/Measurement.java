package io.jetsnake.cli.tune;

/**
 * What one setting achieved.
 *
 * @param memoryMiB of all workers together
 * @param meanBatch the items that a call really got
 * @param handlerMillisPerCall the time in the handler
 * @param busyShare of the workers' time, how much was in the handler
 * @param cpuShare of the machine's cores, how much the workers and the JVM used
 */
record Measurement(
        Candidate setting,
        Spread itemsPerSecond,
        Spread p50Millis,
        Spread p99Millis,
        Spread memoryMiB,
        double meanBatch,
        double handlerMillisPerCall,
        double busyShare,
        double cpuShare) {

    double rate() {
        return itemsPerSecond.median();
    }
}
