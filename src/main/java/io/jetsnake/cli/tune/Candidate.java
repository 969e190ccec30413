package io.jetsnake.cli.tune;

import java.util.Comparator;

/** One candidate. Fewer workers count as smaller, and then smaller batches. */
record Candidate(int parallelism, int batchSize) implements Comparable<Candidate> {
    @Override
    public int compareTo(Candidate other) {
        return Comparator.comparingInt(Candidate::parallelism)
                .thenComparingInt(Candidate::batchSize)
                .compare(this, other);
    }

    String asFlags() {
        return "--parallelism " + parallelism + " --max-batch-size " + batchSize;
    }

    String asJava() {
        return "config.setMaxBatchSize(" + batchSize + ");\nstage.setLocalParallelism(" + parallelism + ");";
    }
}
