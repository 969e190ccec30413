package io.jetsnake.internal.checkpoint;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Some keys of a stateful Python stage, each once, in the order of their bytes. A slot has a list of runs, of which the last
 * that has a key counts. So a checkpoint only adds the keys that have changed, and shares its other runs with the one before.
 * Each segment is a file of entries, whose lengths are big-endian ints.
 *
 * <pre>
 * | key's length | canonical key | state's length, or -1 if the key was removed | state |
 * </pre>
 *
 * @param bytes of its segments
 */
public record Run(List<String> segments, long bytes) {
    static final int REMOVED = -1;
    static final int ENTRY_HEAD = 2 * Integer.BYTES;

    public static Run read(Document stored) {
        return new Run(stored.list("segments", String.class), stored.number("bytes"));
    }

    public static long bytesOf(List<Run> runs) {
        return runs.stream().mapToLong(Run::bytes).sum();
    }

    public Map<String, Object> stored() {
        return Map.of("segments", segments, "bytes", bytes);
    }

    Run moved(UnaryOperator<String> newName) {
        return new Run(segments.stream().map(newName).toList(), bytes);
    }
}
