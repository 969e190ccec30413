package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells Python the declared type of each column, in the terms of {@code tables/kinds.py}. */
final class ColumnTypes {
    private static final Map<Class<?>, String> FIXED = Map.ofEntries(
            Map.entry(Boolean.class, "bool"),
            Map.entry(Byte.class, "int64"),
            Map.entry(Short.class, "int64"),
            Map.entry(Integer.class, "int64"),
            Map.entry(Long.class, "int64"),
            Map.entry(Float.class, "float32"),
            Map.entry(Double.class, "float64"),
            Map.entry(String.class, "str"),
            Map.entry(Character.class, "str"),
            Map.entry(Currency.class, "str"),
            Map.entry(byte[].class, "bytes"),
            Map.entry(LocalDate.class, "date"));
    private static final Map<Class<?>, String> ELEMENTS = Map.of(
            boolean.class,
            "uint8",
            char.class,
            "uint16",
            short.class,
            "int16",
            int.class,
            "int32",
            long.class,
            "int64",
            float.class,
            "float32",
            double.class,
            "float64");

    /** Values of these types differ in zone, unit or scale. This is the kind of a column that has none yet. */
    private static final Map<Class<?>, Object> USUAL = Map.of(
            Instant.class, List.of("datetime", "us", 0),
            OffsetDateTime.class, List.of("datetime", "us", 0),
            ZonedDateTime.class, List.of("datetime", "us", 0),
            java.util.Date.class, List.of("datetime", "us", 0),
            java.sql.Timestamp.class, List.of("datetime", "us", 0),
            LocalDateTime.class, Arrays.asList("datetime", "us", null),
            LocalTime.class, "time",
            Duration.class, List.of("duration", "us"),
            BigInteger.class, "int64",
            BigDecimal.class, List.of("decimal", 0));

    private ColumnTypes() {}

    /** For each name: a kind or null, whether all values have that kind, and whether there may be gaps. */
    static Map<String, Object> of(Fields fields, ValueWriter values) {
        Map<String, Object> columns = new LinkedHashMap<>();
        for (int i = 0; i < fields.names().size(); i++) {
            JavaType type = fields.types().get(i);
            Object fixed = fixed(type, values, List.of());
            Object kind = fixed != null ? fixed : USUAL.get(unwrapped(type).raw());
            columns.put(
                    fields.names().get(i),
                    Arrays.asList(kind, fixed != null, fields.nullable().get(i)));
        }
        return columns;
    }

    private static JavaType unwrapped(JavaType type) {
        return type.raw() == Optional.class ? unwrapped(type.argument(0)) : type;
    }

    /** Null where only the values can tell. */
    private static @Nullable Object fixed(JavaType declared, ValueWriter values, List<Class<?>> enclosing) {
        JavaType type = unwrapped(declared);
        Class<?> raw = Scalars.boxed(type.raw());
        if (values.hasConverter(raw) || enclosing.contains(raw)) {
            return null;
        }
        if (FIXED.containsKey(raw) || raw.isEnum()) {
            return FIXED.getOrDefault(raw, "str");
        }
        if (raw.isArray() && raw.getComponentType().isPrimitive()) {
            return List.of("list", requireNonNull(ELEMENTS.get(raw.getComponentType())));
        }
        // Only the JDK's own are known to take their elements' types as their arguments.
        boolean jdk = raw.getClassLoader() == null;
        if (raw.isArray() || (jdk && Collection.class.isAssignableFrom(raw))) {
            Object element = fixed(type.argument(0), values, enclosing);
            return element == null ? null : List.of("list", element);
        }
        if (jdk && Map.class.isAssignableFrom(raw)) {
            Object key = fixed(type.argument(0), values, enclosing);
            Object value = fixed(type.argument(1), values, enclosing);
            return key == null || value == null ? null : List.of("map", key, value);
        }
        // A subclass could have more fields.
        return Modifier.isFinal(raw.getModifiers()) && values.isBean(raw) ? struct(type, values, enclosing) : null;
    }

    private static @Nullable Object struct(JavaType type, ValueWriter values, List<Class<?>> enclosing) {
        Fields fields;
        try {
            fields = ClassModel.of(type.raw()).fields(type);
        } catch (Mismatch e) {
            return null; // A value of it is refused, but null is not.
        }
        List<Class<?>> within = Stream.<Class<?>>concat(enclosing.stream(), Stream.of(type.raw()))
                .toList();
        List<Object> parts = new ArrayList<>();
        for (int i = 0; i < fields.names().size(); i++) {
            Object kind = fixed(fields.types().get(i), values, within);
            if (kind == null) {
                return null;
            }
            parts.add(List.of(fields.names().get(i), kind));
        }
        return List.of("struct", parts);
    }
}
