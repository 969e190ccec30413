package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** One merge of neighbouring {@link Run}s into one. Merges keep a slot's files in proportion to its state. */
final class Compaction {
    /** A run is merged with the later ones once they are so many times its size. Each key is thus rewritten only a few times. */
    private static final int GROWTH = 3;

    /** A smaller run costs as much, since it is a file. */
    private static final int LEAST_BYTES = 64 << 10;

    /** All runs are merged once they take so many times what one would. */
    private static final int MAX_WASTE = 2;

    private final CheckpointFiles files;
    private final String prefix;
    private final BooleanSupplier isCancelled;
    private int written;

    /** The names of its files begin with the prefix. */
    Compaction(CheckpointFiles files, String prefix, BooleanSupplier isCancelled) {
        this.files = files;
        this.prefix = prefix;
        this.isCancelled = isCancelled;
    }

    /** The latest runs, as far back as a merge pays. There may be none. */
    static List<Run> choose(List<Run> runs, long liveBytes) {
        int from = runs.size();
        long later = 0;
        for (int index = runs.size() - 1; index >= 0; index--) {
            long size = Math.max(LEAST_BYTES, runs.get(index).bytes());
            from = GROWTH * size <= later ? index : from;
            later += size;
        }
        boolean isWasteful = runs.size() > 1 && Run.bytesOf(runs) > MAX_WASTE * liveBytes + LEAST_BYTES;
        return runs.subList(isWasteful ? 0 : from, runs.size());
    }

    /** Whether the keys change faster than merges can follow. Writing all of them anew is then the cheaper way. */
    static boolean isBehind(List<Run> runs, long liveBytes) {
        return Run.bytesOf(runs) > 2 * MAX_WASTE * liveBytes + PartWriter.SEGMENT_BYTES;
    }

    /**
     * Writes one run that stands for these, in several passes if they are many.
     *
     * @param areOldest whether no run is before them, so that nothing has to say that a key was removed
     */
    Run merge(List<Run> runs, boolean areOldest) {
        List<Run> merged = new ArrayList<>();
        for (List<Run> group : MergedRuns.groupsOf(runs)) {
            merged.add(group.size() == 1 ? group.get(0) : mergeAtOnce(group, areOldest && merged.isEmpty()));
        }
        return merged.size() == 1 ? merged.get(0) : merge(merged, areOldest);
    }

    private Run mergeAtOnce(List<Run> runs, boolean areOldest) {
        MergedRuns merged = new MergedRuns(runs, this::read);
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
                segments.add(write(List.of(open.flip(), entry)));
                open.clear();
            }
        }
        if (open.position() > 0) {
            segments.add(write(List.of(open.flip())));
        }
        return new Run(segments, bytes);
    }

    private ByteBuffer read(String file) {
        if (isCancelled.getAsBoolean()) {
            throw new CancellationException();
        }
        ByteBuffer content = files.read(file);
        if (file.startsWith(prefix)) { // It is from an earlier pass.
            files.delete(file);
        }
        return content;
    }

    private String write(List<ByteBuffer> content) {
        String name = prefix + written++;
        files.write(name, content);
        return name;
    }
}
