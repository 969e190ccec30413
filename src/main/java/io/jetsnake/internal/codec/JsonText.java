package io.jetsnake.internal.codec;

import com.hazelcast.core.HazelcastJsonValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The text for a {@link HazelcastJsonValue}. Unlike a JSON library's defaults, it refuses what JSON would change. */
final class JsonText {
    private final StringBuilder out = new StringBuilder();

    private JsonText() {}

    static String of(@Nullable Object value) {
        JsonText json = new JsonText();
        json.write(value);
        return json.out.toString();
    }

    private void write(@Nullable Object value) {
        List<?> elements = Binder.elementsOf(value);
        if (value instanceof String text) {
            string(text);
        } else if (value instanceof Map<?, ?> map) {
            object(map);
        } else if (elements != null) {
            array(elements);
        } else if (value instanceof HazelcastJsonValue json) {
            out.append(json.getValue());
        } else if (value instanceof Double real && !Double.isFinite(real)) {
            throw new Mismatch("JSON has no " + real);
        } else if (value == null || value instanceof Boolean || value instanceof Number) {
            out.append(value);
        } else {
            throw new Mismatch("JSON cannot hold " + Binder.describe(value) + ". Return it as a string or a number");
        }
    }

    private void object(Map<?, ?> map) {
        out.append('{');
        String separator = "";
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            try {
                if (!(entry.getKey() instanceof String name)) {
                    throw Binder.expected(String.class, entry.getKey());
                }
                out.append(separator);
                string(name);
                out.append(':');
                write(entry.getValue());
                separator = ",";
            } catch (Mismatch e) {
                throw e.inField(String.valueOf(entry.getKey()));
            }
        }
        out.append('}');
    }

    private void array(List<?> elements) {
        out.append('[');
        for (int i = 0; i < elements.size(); i++) {
            try {
                out.append(i == 0 ? "" : ",");
                write(elements.get(i));
            } catch (Mismatch e) {
                throw e.atIndex(i);
            }
        }
        out.append(']');
    }

    private void string(String text) {
        out.append('"');
        text.codePoints().forEach(point -> {
            if (point == '"' || point == '\\') {
                out.append('\\').appendCodePoint(point);
            } else if (point < ' ' || Character.getType(point) == Character.SURROGATE) {
                out.append("\\u%04x".formatted(point));
            } else {
                out.appendCodePoint(point);
            }
        });
        out.append('"');
    }
}
