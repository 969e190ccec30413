package io.jetsnake.cli.tune;

import java.util.Comparator;

/** One candidate. Fewer workers count as smaller, and then smaller batches. */
record Candidate(int parallelism, int batchSize) implements Comparable<Candidate> {
    /** Scripts may pass it on as a maximum, to the same effect. */
    static final int NO_MAXIMUM = Integer.MAX_VALUE;

    @Override
    public int compareTo(Candidate other) {
        return Comparator.comparingInt(Candidate::parallelism)
                .thenComparingInt(Candidate::batchSize)
                .compare(this, other);
    }

    String maximum() {
        return batchSize == NO_MAXIMUM ? "none" : Integer.toString(batchSize);
    }

    String asFlags() {
        return "--parallelism " + parallelism + ifLimited(" --max-batch-size " + batchSize);
    }

    /** In Java, in Python and on the command line. */
    String asCode() {
        return "Java:    stage.setLocalParallelism(" + parallelism + ");"
                + ifLimited(" config.setMaxBatchSize(" + batchSize + ");")
                + "\nPython:  parallelism=" + parallelism + ifLimited(", max_batch_size=" + batchSize)
                + "\nFlags:   " + asFlags();
    }

    private String ifLimited(String text) {
        return batchSize == NO_MAXIMUM ? "" : text;
    }
}
