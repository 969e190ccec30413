package io.jetsnake.internal.codec;

import com.hazelcast.nio.serialization.HazelcastSerializationException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.Deque;

/** A value that cannot cross as it is. On its way up, it collects the path to the field. */
public final class Mismatch extends RuntimeException {
    public static final String PICKLED =
            "Hazelcast's Python client has pickled it (type -120), which Java cannot read. "
                    + "Have that client write a HazelcastJsonValue, a string or a Compact object";

    /** Keeps both languages far from their stack limits, and stops a cycle. */
    static final int MAX_DEPTH = 100;

    private static final int MAX_STEPS_SHOWN = 12;
    private static final int MAX_TEXT_SHOWN = 200;

    private final String problem;
    private final Deque<String> path = new ArrayDeque<>();

    public Mismatch(String problem) {
        super(null, null, false, false);
        this.problem = problem;
    }

    /** The start of any value's text, for a message. */
    public static String excerpt(Object value) {
        String text;
        try {
            text = String.valueOf(value);
        } catch (RuntimeException | StackOverflowError e) {
            text = "a " + value.getClass().getName();
        }
        text = text.length() <= MAX_TEXT_SHOWN ? text : text.substring(0, MAX_TEXT_SHOWN) + "...";
        return text.replace("\n", "\\n").replace("\r", "\\r"); // A failure's short message is its first line.
    }

    static Mismatch thrownBy(String action, ReflectiveOperationException e) {
        return new Mismatch(action + " threw " + (e instanceof InvocationTargetException ? e.getCause() : e));
    }

    /** For a value in a map or a journal that this member cannot deserialize. */
    public static Mismatch unreadable(HazelcastSerializationException e) {
        return new Mismatch(isAboutAPickle(e) ? PICKLED : "this member cannot deserialize it: " + e.getMessage());
    }

    /** Hazelcast has no type for this failure, and hands on the failure of a job that has ended as text alone. */
    public static boolean isAboutAPickle(Throwable e) {
        return String.valueOf(e.getMessage()).contains("no suitable de-serializer for type -120.");
    }

    static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new Mismatch(
                    "it is nested more than " + MAX_DEPTH
                            + " levels deep, or contains itself. If that is its class's doing, say how it crosses with addConverter");
        }
    }

    Mismatch inField(Object name) {
        return within("." + excerpt(name));
    }

    public Mismatch atIndex(int index) {
        return within("[" + index + "]");
    }

    /** Without the indexes that lead to a map's entry, which comes from Python as a list within lists. */
    public Mismatch withinEntry() {
        while (!path.isEmpty() && path.getFirst().startsWith("[")) {
            path.removeFirst();
        }
        return this;
    }

    @Override
    public String getMessage() {
        return path.isEmpty() ? problem : "field '" + String.join("", path).replaceFirst("^\\.", "") + "': " + problem;
    }

    private Mismatch within(String step) {
        path.addFirst(step);
        if (path.size() > MAX_STEPS_SHOWN) {
            path.removeLast();
        }
        return this;
    }
}
