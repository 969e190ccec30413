package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import io.jetsnake.PythonError;
import io.jetsnake.PythonResult;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hazelcast stores text as UTF-8, and puts a question mark in the place of half a surrogate pair. */
public final class Surrogates {
    public static final String PROBLEM = "has an unpaired surrogate, such as half an emoji, which UTF-8 cannot hold. "
            + "Replace it, as with text.encode(errors='replace').decode()";

    private Surrogates() {}

    public static boolean hasUnpaired(@Nullable Object value) {
        if (value instanceof String text) {
            for (int i = 0; i < text.length(); i++) {
                if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                    return true;
                }
            }
            return false;
        }
        if (value instanceof Map<?, ?> map) {
            return anyHasUnpaired(map.keySet()) || anyHasUnpaired(map.values());
        }
        if (value instanceof Collection<?> elements) {
            return anyHasUnpaired(elements);
        }
        return (value instanceof HazelcastJsonValue || value instanceof GenericRecord) && hasUnpaired(value.toString());
    }

    /** The value or the error of a stage's output. A value that Hazelcast would change becomes an error. */
    static Object outcomeOf(Object output) {
        Object outcome = output instanceof PythonResult<?, ?> result
                ? requireNonNull(result.isFailure() ? result.error() : result.value())
                : output;
        String message = "its result " + PROBLEM;
        return hasUnpaired(outcome) ? new PythonError(PythonError.Kind.INVALID_VALUE, "", message, message) : outcome;
    }

    private static boolean anyHasUnpaired(Collection<?> values) {
        for (Object value : values) {
            if (hasUnpaired(value)) {
                return true;
            }
        }
        return false;
    }
}
