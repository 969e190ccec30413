package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastJsonValue;
import io.jetsnake.internal.wire.ProtocolException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes the values that {@code to_java.py} sends as a tag and its parts. */
final class TaggedValues {
    /** A cell of a table whose row never had that key. A map leaves it out, and a record takes it for null. */
    static final Object ABSENT = new Object();

    private TaggedValues() {}

    /** A {@code KeyedWindowResult} that has come back. To any other type it is the pair of its key and its result. */
    static final class KeyedWindow extends AbstractList<@Nullable Object> {
        private final Map<?, ?> fields;

        KeyedWindow(Map<?, ?> fields) {
            this.fields = fields;
        }

        Map<?, ?> fields() {
            return fields;
        }

        @Override
        public @Nullable Object get(int index) {
            return fields.get(List.of("key", "result").get(index));
        }

        @Override
        public int size() {
            return 2;
        }
    }

    /** A value with the form that it is to have in a map, from a fixed few. The name is that of a Compact type. */
    record Stored(String form, @Nullable Object value, String name) {
        private static final Map<String, Class<?>> TYPES = Map.of(
                "str",
                String.class,
                "char",
                Character.class,
                "byte",
                Byte.class,
                "short",
                Short.class,
                "int",
                Integer.class,
                "long",
                Long.class,
                "float",
                Float.class,
                "double",
                Double.class,
                "json",
                HazelcastJsonValue.class);

        @Nullable
        Object bind(Binder binder, int depth) {
            if (form.equals("json text")) {
                return new HazelcastJsonValue((String) requireNonNull(value));
            }
            return form.equals("compact")
                    ? GenericRecords.build(Binder.dictOf(requireNonNull(value)), null, name, binder, depth + 1)
                    : binder.bind(value, JavaType.of(requireNonNull(TYPES.get(form))), depth);
        }
    }
    /** Something that Java has no counterpart for. It fails only once its field is known. */
    record Unsupported(String description) {}

    /** The value is that of an enum that is also a {@code str} or an {@code int}, and otherwise the name again. */
    record PythonEnum(String name, Object value) {}

    /** The result of calling a function, of which we know two. */
    static @Nullable Object call(Unsupported function, List<?> parts) {
        if (function.description.equals(describeGlobal("builtins", "bytearray"))) {
            return parts.isEmpty() ? new byte[0] : (byte[]) parts.get(0);
        }
        if (!function.description.equals(describeGlobal("jetsnake._codec.to_java", "tagged"))) {
            throw new ProtocolException("a call of " + function.description);
        }
        try {
            return make(text(parts, 0), parts);
        } catch (DateTimeException | NumberFormatException e) {
            return new Unsupported("the " + parts.get(0) + " " + parts.subList(1, parts.size()));
        }
    }

    static String describeGlobal(String module, String name) {
        return "the class or function " + module + "." + name;
    }

    private static @Nullable Object make(String tag, List<?> parts) {
        return switch (tag) {
            case "plain" -> parts.get(1);
            case "absent" -> ABSENT;
            case "window" -> new KeyedWindow((Map<?, ?>) part(parts, 1));
            case "json" -> new HazelcastJsonValue(text(parts, 1));
            case "stored" -> new Stored(text(parts, 1), parts.get(2), text(parts, 3));
            case "unsupported" -> new Unsupported("a value of type " + text(parts, 1));
            case "enum" -> new PythonEnum(text(parts, 1), part(parts, 2));
            case "decimal" -> new BigDecimal(text(parts, 1));
            case "uuid" -> UUID.fromString(text(parts, 1));
            case "array" -> PrimitiveArrays.fromBuffer(text(parts, 1), (byte[]) part(parts, 2));
            case "matrix" ->
                PrimitiveArrays.rowsFromBuffer(text(parts, 1), (byte[]) part(parts, 2), (int) number(parts, 3));
            case "date" -> date(parts);
            case "time" ->
                parts.get(5) == null ? time(parts, 1) : time(parts, 1).atOffset(offset(parts, 5));
            case "datetime" -> dateTime(parts);
            case "timedelta" -> Duration.ofSeconds(number(parts, 1), number(parts, 2));
            case "nanoseconds" ->
                (Boolean) part(parts, 1)
                        ? LocalDate.EPOCH.atStartOfDay().plusNanos(number(parts, 2))
                        : Duration.ofNanos(number(parts, 2));
            case "columns" -> rows((int) number(parts, 1), (Map<?, ?>) part(parts, 2));
            case "failed" ->
                parts.get(1) == null
                        ? ItemFailure.of(ItemFailure.Kind.INVALID_VALUE, text(parts, 3))
                        : new ItemFailure(ItemFailure.Kind.EXCEPTION, text(parts, 1), text(parts, 2), text(parts, 3));
            default -> throw new ProtocolException("unknown tag " + tag);
        };
    }

    private static Object dateTime(List<?> parts) {
        LocalDateTime local = date(parts).atTime(time(parts, 4));
        if (parts.get(8) == null) {
            return local;
        }
        OffsetDateTime moment = local.atOffset(offset(parts, 8));
        return parts.get(9) == null ? moment : moment.atZoneSameInstant(ZoneId.of(text(parts, 9)));
    }

    private static LocalDate date(List<?> parts) {
        return LocalDate.of((int) number(parts, 1), (int) number(parts, 2), (int) number(parts, 3));
    }

    private static LocalTime time(List<?> parts, int from) {
        return LocalTime.of(
                (int) number(parts, from), (int) number(parts, from + 1), (int) number(parts, from + 2), (int)
                        number(parts, from + 3));
    }

    private static ZoneOffset offset(List<?> parts, int index) {
        double seconds = (Double) part(parts, index);
        if (seconds != (int) seconds) {
            throw new DateTimeException("an offset with a fraction of a second");
        }
        return ZoneOffset.ofTotalSeconds((int) seconds);
    }

    private static List<Map<?, ?>> rows(int count, Map<?, ?> data) {
        Map<Object, List<?>> columns = new LinkedHashMap<>();
        data.forEach((name, column) ->
                columns.put(name, column instanceof List<?> list ? list : PrimitiveArrays.asList(column)));
        return new AbstractList<>() {
            @Override
            public Map<?, ?> get(int index) {
                Map<Object, @Nullable Object> row = new LinkedHashMap<>(2 * columns.size());
                columns.forEach((name, column) -> row.put(name, column.get(index)));
                return row;
            }

            @Override
            public int size() {
                return count;
            }
        };
    }

    private static String text(List<?> parts, int index) {
        return (String) part(parts, index);
    }

    private static long number(List<?> parts, int index) {
        return (Long) part(parts, index);
    }

    private static Object part(List<?> parts, int index) {
        return requireNonNull(parts.get(index));
    }
}
