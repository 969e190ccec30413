package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Goes through the keys of some {@link Run}s in order, and gives each key's latest entry. It holds one segment of each run. */
final class MergedRuns {
    private static final int MAX_HELD_BYTES = 8 * PartWriter.SEGMENT_BYTES;

    private final Function<String, ByteBuffer> files;
    private final PriorityQueue<Cursor> others = new PriorityQueue<>();
    private @Nullable Cursor current;

    /** The runs are the oldest first. */
    MergedRuns(List<Run> runs, Function<String, ByteBuffer> files) {
        this.files = files;
        for (int index = 0; index < runs.size(); index++) {
            requeue(new Cursor(index, runs.get(index).segments().iterator()));
        }
    }

    /** Splits runs into as few groups of neighbours as may each be gone through at once. */
    static List<List<Run>> groupsOf(List<Run> runs) {
        List<List<Run>> groups = new ArrayList<>();
        long held = 0;
        for (Run run : runs) {
            long bytes = Math.min(run.bytes(), PartWriter.SEGMENT_BYTES);
            if (groups.isEmpty() || held + bytes > MAX_HELD_BYTES) {
                groups.add(new ArrayList<>());
                held = 0;
            }
            groups.get(groups.size() - 1).add(run);
            held += bytes;
        }
        return groups;
    }

    /** Moves to the next key, which may be one that was removed. Returns false if there is none. */
    boolean next() {
        if (current == null || !current.advance()) {
            current = others.poll();
        } else if (!others.isEmpty() && others.element().compareTo(current) < 0) {
            Cursor overtaken = current;
            current = others.remove();
            others.add(overtaken);
        }
        while (current != null && !others.isEmpty() && others.element().compareKeys(current) == 0) {
            requeue(others.remove());
        }
        return current != null;
    }

    boolean isRemoved() {
        return requireNonNull(current).isRemoved;
    }

    byte[] key() {
        Cursor at = requireNonNull(current);
        return Arrays.copyOfRange(at.bytes, at.start + Integer.BYTES, at.keyEnd);
    }

    byte[] state() {
        Cursor at = requireNonNull(current);
        return Arrays.copyOfRange(at.bytes, at.keyEnd + Integer.BYTES, at.end);
    }

    /** As its run has it. */
    ByteBuffer entry() {
        Cursor at = requireNonNull(current);
        return ByteBuffer.wrap(at.bytes, at.start, at.end - at.start);
    }

    private void requeue(Cursor cursor) {
        if (cursor.advance()) {
            others.add(cursor);
        }
    }

    /** Of two at the same key, that of the later run comes first. */
    private final class Cursor implements Comparable<Cursor> {
        private final int age;
        private final Iterator<String> segments;
        private byte[] bytes = {};
        private ByteBuffer view = ByteBuffer.wrap(bytes);
        private int start;
        private int keyEnd;
        private int end;
        private boolean isRemoved;

        Cursor(int index, Iterator<String> segments) {
            this.age = -index;
            this.segments = segments;
        }

        boolean advance() {
            while (end == view.limit()) {
                if (!segments.hasNext()) {
                    return false;
                }
                ByteBuffer segment = files.apply(segments.next());
                bytes = segment.array();
                end = segment.arrayOffset();
                view = ByteBuffer.wrap(bytes, end, segment.remaining());
            }
            start = end;
            keyEnd = start + Integer.BYTES + view.getInt(start);
            int length = view.getInt(keyEnd);
            isRemoved = length == Run.REMOVED;
            end = keyEnd + Integer.BYTES + (isRemoved ? 0 : length);
            return true;
        }

        int compareKeys(Cursor other) {
            return Arrays.compareUnsigned(
                    bytes, start + Integer.BYTES, keyEnd, other.bytes, other.start + Integer.BYTES, other.keyEnd);
        }

        @Override
        public int compareTo(Cursor other) {
            int order = compareKeys(other);
            return order != 0 ? order : Integer.compare(age, other.age);
        }
    }
}
