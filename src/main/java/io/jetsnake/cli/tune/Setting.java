package io.jetsnake.cli.tune;

import java.util.Comparator;

/** One candidate. Fewer workers count as smaller, and then smaller batches. */
record Setting(int parallelism, int batchSize) implements Comparable<Setting> {
    @Override
    public int compareTo(Setting other) {
        return Comparator.comparingInt(Setting::parallelism)
                .thenComparingInt(Setting::batchSize)
                .compare(this, other);
    }

    String asFlags() {
        return "--parallelism " + parallelism + " --max-batch-size " + batchSize;
    }

    String asJava() {
        return "config.setMaxBatchSize(" + batchSize + ");\nstage.setLocalParallelism(" + parallelism + ");";
    }
}
