package io.jetsnake.bench;

/** Parquet to Parquet through a model, at 1 GB and at 10 GB. A Python program does it all, with a member of its own. */
final class ParquetMemory {
    private ParquetMemory() {}

    static void run() throws Exception {
        ProcessBuilder program = new ProcessBuilder("python3", "src/bench/python/parquet_memory.py").inheritIO();
        program.environment().put("PYTHONPATH", "src/main/python");
        if (program.start().waitFor() != 0) {
            throw new IllegalStateException("the program has failed");
        }
    }
}
