package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.HeapGuard;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the value from each of a join's right items or groups, and fails the job before they fill the member's heap. */
final class JoinedSide implements FunctionEx<Object, Object> {
    @Serial
    private static final long serialVersionUID = 1L;

    /** For its key, and its places in Jet's tables. */
    private static final int BYTES_AROUND_A_BATCH = 200;

    private transient @Nullable HeapGuard heap;
    private transient long bytes;

    /** A member's processors share this object. */
    @Override
    public synchronized Object applyEx(Object item) {
        Object value = item instanceof Map.Entry<?, ?> group ? group.getValue() : item;
        for (Object batch : value instanceof List<?> batches ? batches : List.of(value)) {
            bytes += ((byte[]) batch).length + BYTES_AROUND_A_BATCH;
        }
        if (heap == null) {
            heap = new HeapGuard(
                    "the right side of the join, which each member holds whole,",
                    "Put the smaller side on the right, leave out the fields that you do not need, or give the members"
                            + " more heap with -Xmx in JAVA_OPTS");
        }
        try {
            heap.holds(bytes);
        } catch (Failure e) {
            throw new JetException(e.getMessage());
        }
        return value;
    }
}
