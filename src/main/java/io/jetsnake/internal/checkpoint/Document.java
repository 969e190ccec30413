package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.codec.Pickles;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a pickled dict of plain values. */
public final class Document {
    private final Map<String, Object> fields;

    @SuppressWarnings("unchecked")
    public Document(@Nullable Object fields) {
        this.fields = (Map<String, Object>) requireNonNull(fields);
    }

    public static Document read(ByteBuffer pickle) {
        return new Document(PickleReader.read(pickle));
    }

    public Map<String, Object> fields() {
        return fields;
    }

    public String text(String name) {
        return (String) get(name);
    }

    public long number(String name) {
        return (Long) get(name);
    }

    public boolean flag(String name) {
        return (Boolean) get(name);
    }

    public <T> List<T> list(String name, Class<T> type) {
        return Pickles.elements(get(name)).stream().map(type::cast).toList();
    }

    public <T> List<T> documents(String name, Function<Document, T> reader) {
        return Pickles.elements(get(name)).stream()
                .map(Document::new)
                .map(reader)
                .toList();
    }

    public Document document(String name) {
        return new Document(get(name));
    }

    private Object get(String name) {
        return requireNonNull(fields.get(name), name);
    }
}
