package io.jetsnake.client.member;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.jet.JetException;
import io.jetsnake.PythonError;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the queues hold: lists of the writer's index, the number of writers, the writer's count of its chunks, and the
 * items. One with an empty list is the writer's end, and one with no list a heartbeat. They are JDK types, since a member's own threads cannot load a job's classes.
 */
public final class Chunks {
    private static final int MAX_ITEMS = 4096;
    static final int MAX_BYTES = 512 << 10;
    /** Longer strings would gain nothing from being joined, and take twice the memory. */
    private static final int MAX_JOINED = 1024;
    /** What any object takes. */
    private static final int OVERHEAD = 16;

    private Chunks() {}

    /** Whether a chunk of this size should go now. */
    public static boolean isFull(int items, long bytes) {
        return items >= MAX_ITEMS || bytes >= MAX_BYTES;
    }

    /** Roughly, for the types that a Python stage takes and gives. */
    public static long bytesOf(@Nullable Object value) {
        long bytes = OVERHEAD;
        if (value instanceof String text) {
            bytes += text.length();
        } else if (value instanceof byte[] array) {
            bytes += array.length;
        } else if (value instanceof Map<?, ?> map) {
            bytes += bytesOf(map.keySet()) + bytesOf(map.values());
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                bytes += bytesOf(element);
            }
        } else if (value instanceof PythonError error) {
            bytes += error.details().length();
        } else if (value instanceof HazelcastJsonValue json) {
            bytes += json.getValue().length();
        } else if (value != null && value.getClass().isArray()) {
            bytes += (long) Long.BYTES * java.lang.reflect.Array.getLength(value);
        }
        return bytes;
    }

    /** Strings travel as one, with where each ends, since Hazelcast looks up a serializer for every object. */
    static List<Object> packed(List<Object> items) {
        int[] ends = new int[items.size()];
        StringBuilder joined = new StringBuilder();
        int count = 0;
        for (Object item : items) {
            if (!(item instanceof String text) || text.length() > MAX_JOINED) {
                return List.of(new ArrayList<>(items));
            }
            ends[count++] = joined.append(text).length();
        }
        return List.of(joined.toString(), ends);
    }

    @SuppressWarnings("unchecked")
    static List<Object> unpacked(List<Object> packed) {
        if (!(packed.get(0) instanceof String joined)) {
            return (List<Object>) packed.get(0);
        }
        int[] ends = (int[]) packed.get(1);
        List<Object> items = new ArrayList<>(ends.length);
        int start = 0;
        for (int end : ends) {
            items.add(joined.substring(start, end));
            start = end;
        }
        return items;
    }

    public static JetException lost() {
        return new JetException(
                "items on their way to or from the job are missing. Was a queue in the cluster cleared?");
    }
}
