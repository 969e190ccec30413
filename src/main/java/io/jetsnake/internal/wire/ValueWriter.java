package io.jetsnake.internal.wire;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes Java values as their natural Python ones, or throws a {@link Mismatch}. Not thread-safe. */
public final class ValueWriter {
    private enum Form {
        ENUM,
        BIG_INTEGER,
        DECIMAL,
        CHARACTER,
        UUID,
        TIME,
        JSON,
        BYTES,
        PRIMITIVES,
        OPTIONAL,
        ENTRY,
        SEQUENCE,
        MAP,
        FIELDS
    }

    private final int maxItemSize;
    // Not a ClassValue, which would tie the job's class loader to JDK classes.
    private final Map<Class<?>, Form> forms = new HashMap<>();
    private final Map<Class<?>, Shape> shapes = new HashMap<>();
    private long end;

    public ValueWriter(int maxItemSize) {
        this.maxItemSize = maxItemSize;
    }

    /** One value as a pickle of its own. */
    public static byte[] pickle(@Nullable Object value, int maxSize) {
        PickleWriter out = new PickleWriter();
        out.begin();
        new ValueWriter(maxSize).write(value, out);
        return out.finishAsPickle();
    }

    static Mismatch tooLarge(int limit) {
        return new Mismatch("it is over the limit of " + limit
                + " bytes for one item. Send less, or raise the limit with setMaxItemSize");
    }

    /** After a mismatch, what was written of the value is the caller's to remove. */
    void write(@Nullable Object value, PickleWriter out) {
        write(value, out, maxItemSize, 0);
    }

    /** For a part of an item, of which so many bytes are still to be had. */
    void write(@Nullable Object value, PickleWriter out, long room, int depth) {
        end = out.size() + room + PickleWriter.COUNTED_OVERHEAD;
        value(value, out, depth);
    }

    int maxItemSize() {
        return maxItemSize;
    }

    /** Whether it arrives as a dict with names for keys. */
    boolean isRecord(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.keySet().stream().allMatch(String.class::isInstance);
        }
        return !(value instanceof String || value instanceof Number || value instanceof Boolean)
                && formOf(value) == Form.FIELDS;
    }

    void forEachField(Object record, BiConsumer<String, @Nullable Object> action) {
        String name = "";
        try {
            if (record instanceof Map<?, ?> map) {
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    name = (String) entry.getKey();
                    action.accept(name, entry.getValue());
                }
            } else if (record instanceof GenericRecord generic) {
                for (String field : GenericRecords.fieldNames(generic)) {
                    name = field;
                    action.accept(name, GenericRecords.get(generic, name));
                }
            } else {
                for (Shape.Property property :
                        shapes.computeIfAbsent(record.getClass(), Shape::of).properties()) {
                    name = property.name();
                    action.accept(name, property.get(record));
                }
            }
        } catch (Mismatch e) {
            throw name.isEmpty() ? e : e.inField(name);
        }
    }

    private void value(@Nullable Object value, PickleWriter out, int depth) {
        if (value instanceof String text) {
            string(text, out);
        } else if (value instanceof Double || value instanceof Float) {
            out.floating(((Number) value).doubleValue());
        } else if (value instanceof Number number && isFixedInteger(number)) {
            out.integer(number.longValue());
        } else if (value == null || value instanceof Boolean) {
            out.plain(value);
        } else {
            other(value, out, depth);
        }
        if (out.size() > end) {
            throw tooLarge(maxItemSize);
        }
    }

    static boolean isFixedInteger(@Nullable Object value) {
        return value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte;
    }

    private void other(Object value, PickleWriter out, int depth) {
        switch (formOf(value)) {
            case ENUM -> out.name(((Enum<?>) value).name());
            case BIG_INTEGER -> out.integer((BigInteger) value);
            case DECIMAL -> call("Decimal", value, out);
            case CHARACTER -> out.string(value.toString());
            case UUID -> call("UUID", value, out);
            case TIME -> TimeWriter.write(value, out);
            case JSON -> call("parsed", value, out);
            case BYTES -> bytes((byte[]) value, out);
            case PRIMITIVES -> out.array(PrimitiveArrays.toBuffer(value, room(out)));
            case OPTIONAL -> value(((Optional<?>) value).orElse(null), out, depth);
            case ENTRY -> {
                Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
                out.beginTuple();
                elements(Arrays.asList(entry.getKey(), entry.getValue()), out, depth + 1);
                out.endTuple();
            }
            case SEQUENCE -> {
                out.beginList();
                elements(
                        value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value, out, depth + 1);
                out.endList();
            }
            case MAP -> map((Map<?, ?>) value, out, depth + 1);
            case FIELDS -> {
                Mismatch.checkDepth(depth + 1);
                out.beginDict();
                forEachField(value, (name, field) -> {
                    out.name(name);
                    value(field, out, depth + 1);
                });
                out.endDict();
            }
        }
    }

    private void elements(Collection<?> elements, PickleWriter out, int depth) {
        Mismatch.checkDepth(depth);
        int index = 0;
        try {
            for (Object element : elements) {
                value(element, out, depth);
                index++;
            }
        } catch (Mismatch e) {
            throw e.atIndex(index);
        }
    }

    private void map(Map<?, ?> map, PickleWriter out, int depth) {
        Mismatch.checkDepth(depth);
        Set<@Nullable Object> keys = isRecord(map) ? null : new HashSet<>();
        out.beginDict();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            try {
                if (keys != null && !keys.add(asPythonSeesKey(entry.getKey()))) {
                    throw new Mismatch("Python would take this key and another of the map for the same");
                }
                value(entry.getKey(), out, depth);
                value(entry.getValue(), out, depth);
            } catch (Mismatch e) {
                throw e.inField(String.valueOf(entry.getKey()));
            }
        }
        out.endDict();
    }

    /** In a dict, 1, 1.0 and True are one key. */
    private @Nullable Object asPythonSeesKey(@Nullable Object key) {
        if (key instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        if (key instanceof Number number) {
            return Double.isFinite(number.doubleValue())
                    ? Scalars.exactly(number).stripTrailingZeros()
                    : number.doubleValue();
        }
        if (key == null || key instanceof String) {
            return key;
        }
        return switch (formOf(key)) {
            case ENUM -> ((Enum<?>) key).name();
            case CHARACTER -> key.toString();
            case UUID, BYTES -> key;
            case TIME ->
                key instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
                        ? Instant.from(time)
                        : key;
            default -> throw new Mismatch("a " + key.getClass().getName() + " cannot be the key of a dict");
        };
    }

    private void call(String function, Object argument, PickleWriter out) {
        out.beginCall(function);
        string(argument.toString(), out);
        out.endCall();
    }

    private void string(String text, PickleWriter out) {
        int room = room(out);
        if (text.length() > room || out.string(text, room) > room) {
            throw tooLarge(maxItemSize);
        }
    }

    private void bytes(byte[] bytes, PickleWriter out) {
        if (bytes.length > room(out)) {
            throw tooLarge(maxItemSize);
        }
        out.bytes(bytes);
    }

    private int room(PickleWriter out) {
        return (int) Math.min(maxItemSize, end - out.size());
    }

    private Form formOf(Object value) {
        return forms.computeIfAbsent(value.getClass(), ValueWriter::classify);
    }

    private static Form classify(Class<?> type) {
        if (type.isArray()) {
            return type == byte[].class
                    ? Form.BYTES
                    : type.getComponentType().isPrimitive() ? Form.PRIMITIVES : Form.SEQUENCE;
        }
        for (Map.Entry<Class<?>, Form> known : List.<Map.Entry<Class<?>, Form>>of(
                Map.entry(Enum.class, Form.ENUM),
                Map.entry(BigInteger.class, Form.BIG_INTEGER),
                Map.entry(BigDecimal.class, Form.DECIMAL),
                Map.entry(Character.class, Form.CHARACTER),
                Map.entry(UUID.class, Form.UUID),
                Map.entry(HazelcastJsonValue.class, Form.JSON),
                Map.entry(Optional.class, Form.OPTIONAL),
                Map.entry(Map.Entry.class, Form.ENTRY),
                Map.entry(Collection.class, Form.SEQUENCE),
                Map.entry(Map.class, Form.MAP))) {
            if (known.getKey().isAssignableFrom(type)) {
                return known.getValue();
            }
        }
        return type.getPackageName().equals("java.time") ? Form.TIME : Form.FIELDS;
    }
}
