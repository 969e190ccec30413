package io.jetsnake.internal.codec;

import static java.util.stream.Collectors.joining;

import com.hazelcast.core.HazelcastJsonValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The text for a {@link HazelcastJsonValue}. Unlike a JSON library's defaults, it refuses what JSON would change. */
final class JsonText {
    private JsonText() {}

    static String of(@Nullable Object value) {
        if (value instanceof String text) {
            return quoted(text);
        } else if (value instanceof Map<?, ?> map) {
            return Binder.eachEntry(map, JsonText::name, JsonText::of).entrySet().stream()
                    .map(entry -> entry.getKey() + ":" + entry.getValue())
                    .collect(joining(",", "{", "}"));
        } else if (value instanceof HazelcastJsonValue json) {
            return json.getValue();
        } else if (value instanceof Double real && !Double.isFinite(real)) {
            throw new Mismatch("JSON has no " + real);
        } else if (value == null || value instanceof Boolean || value instanceof Number) {
            return String.valueOf(value);
        }
        List<?> elements = Binder.elementsOf(value);
        if (elements == null) {
            throw new Mismatch("JSON cannot hold " + Binder.describe(value) + ". Return it as a string or a number");
        }
        return Binder.eachElement(elements, JsonText::of).stream()
                .map(String::valueOf)
                .collect(joining(",", "[", "]"));
    }

    private static String name(Object key) {
        if (!(key instanceof String name)) {
            throw Binder.expected(String.class, key);
        }
        return quoted(name);
    }

    private static String quoted(String text) {
        StringBuilder out = new StringBuilder(text.length() + 2).append('"');
        text.codePoints().forEach(point -> {
            if (point == '"' || point == '\\') {
                out.append('\\').appendCodePoint(point);
            } else if (point < ' ' || Character.getType(point) == Character.SURROGATE) {
                out.append("\\u%04x".formatted(point));
            } else {
                out.appendCodePoint(point);
            }
        });
        return out.append('"').toString();
    }
}
