package io.jetsnake.internal.state;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.wire.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * A part of a worker's answer, from {@code answers.py}: a value for each of some entries or keys of the batch. Keys are
 * numbered in the order of their first entries. In the last frame, the parts follow a long: the nanoseconds in timers.
 *
 * <p>It is a byte for its kind and three ints: its count, its first index or -1, and the size of its pickle. After -1,
 * an int follows for each index. Timers' outputs then have a long for each, its due time. The pickled list is last.
 */
final class AnswerPart {
    enum Kind {
        RESULTS,
        TIMER_OUTPUTS,
        /** For each key its value, or true if that has not changed. */
        VALUES,
        /** For each key the components of its {@link Timers}. */
        TIMERS
    }

    /** Stands for a result that Java cannot even read. */
    record Unreadable(Mismatch reason) {}

    private static final Kind[] KINDS = Kind.values();

    final Kind kind;
    final int pickleSize;
    final List<?> values;
    private final int first;
    private final int[] indexes;
    private final long[] dues;

    AnswerPart(ByteBuffer in) {
        kind = KINDS[in.get()];
        int count = in.getInt();
        first = in.getInt();
        pickleSize = in.getInt();
        indexes = new int[first < 0 ? count : 0];
        Arrays.setAll(indexes, i -> in.getInt());
        dues = new long[kind == Kind.TIMER_OUTPUTS ? count : 0];
        Arrays.setAll(dues, i -> in.getLong());
        values = read(in.slice(in.position(), pickleSize).order(ByteOrder.LITTLE_ENDIAN), count);
        in.position(in.position() + pickleSize);
    }

    int index(int position) {
        return first < 0 ? indexes[position] : first + position;
    }

    /** {@link Entry#NO_TIME} for a timer in processing time. */
    long due(int position) {
        return dues[position];
    }

    private List<?> read(ByteBuffer pickle, int count) {
        try {
            List<?> read = Binder.elementsOf(PickleReader.read(pickle));
            if (read == null || read.size() != count) {
                throw new ProtocolException("results that fit no batch");
            }
            return read;
        } catch (Mismatch e) {
            if (count > 1 || (kind != Kind.RESULTS && kind != Kind.TIMER_OUTPUTS)) {
                throw new Failure("an answer cannot cross to Java: " + e.getMessage());
            }
            return List.of(new Unreadable(e));
        }
    }
}
