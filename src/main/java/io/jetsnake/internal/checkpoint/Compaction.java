package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** Chooses neighbouring {@link Run}s, and merges them into one, so that a slot's files stay in proportion to its state. */
final class Compaction {
    /** A run is merged with the later ones once they are so many times its size. Each key is thus rewritten only a few times. */
    private static final int GROWTH = 3;

    /** A smaller run costs as much, since it is a file. */
    private static final int LEAST_BYTES = 64 << 10;

    /** All runs are merged once they take so many times what one would. */
    private static final int MAX_WASTE = 2;

    /** For the segments that a merge holds at a time, which are one of each run. */
    private static final int MAX_HELD_BYTES = 8 * PartWriter.SEGMENT_BYTES;

    private Compaction() {}

    /** The runs that are due to be merged; none if no merge would pay. */
    static List<Run> choose(List<Run> runs, long liveBytes) {
        int from = runs.size();
        long later = 0;
        for (int index = runs.size() - 1; index >= 0; index--) {
            long size = Math.max(LEAST_BYTES, runs.get(index).bytes());
            from = GROWTH * size <= later ? index : from;
            later += size;
        }
        boolean isWasteful = runs.size() > 1 && Run.bytesOf(runs) > MAX_WASTE * liveBytes + LEAST_BYTES;
        List<Run> chosen = runs.subList(isWasteful ? 0 : from, runs.size());
        while (chosen.stream().mapToLong(Compaction::heldBytes).sum() > MAX_HELD_BYTES) {
            int last = chosen.size() - 1;
            chosen = chosen.get(0).bytes() > chosen.get(last).bytes()
                    ? chosen.subList(1, last + 1)
                    : chosen.subList(0, last);
        }
        return chosen;
    }

    /**
     * Writes one run that stands for these.
     *
     * @param areOldest whether no run is before them, so that nothing has to say that a key was removed
     * @param names names each segment by its index
     */
    static Run merge(
            CheckpointFiles files,
            List<Run> runs,
            boolean areOldest,
            IntFunction<String> names,
            BooleanSupplier isCancelled) {
        MergedRuns merged = new MergedRuns(runs, file -> {
            if (isCancelled.getAsBoolean()) {
                throw new CancellationException();
            }
            return files.read(file);
        });
        List<String> segments = new ArrayList<>();
        ByteBuffer open = ByteBuffer.allocate((int) Math.min(Run.bytesOf(runs), PartWriter.SEGMENT_BYTES));
        long bytes = 0;
        while (merged.next()) {
            if (areOldest && merged.isRemoved()) {
                continue;
            }
            ByteBuffer entry = merged.entry();
            bytes += entry.remaining();
            if (entry.remaining() <= open.remaining()) {
                open.put(entry);
            } else {
                write(files, segments, names, List.of(open.flip(), entry));
                open.clear();
            }
        }
        if (open.position() > 0) {
            write(files, segments, names, List.of(open.flip()));
        }
        return new Run(segments, bytes);
    }

    private static void write(
            CheckpointFiles files, List<String> segments, IntFunction<String> names, List<ByteBuffer> content) {
        String name = names.apply(segments.size());
        files.write(name, content);
        segments.add(name);
    }

    private static long heldBytes(Run run) {
        return Math.min(run.bytes(), PartWriter.SEGMENT_BYTES);
    }
}
