package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.nio.serialization.FieldKind;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads and builds {@link GenericRecord}s, whose API has a method for each of some forty kinds of field. */
final class GenericRecords {
    /** For records whose schema we work out from a dict. */
    private static final String TYPE_NAME = "python.dict";

    private static final Map<FieldKind, Method> GETTERS = accessors(GenericRecord.class, "get");
    private static final Map<FieldKind, Method> SETTERS = accessors(GenericRecordBuilder.class, "set");
    private static final Map<Class<?>, FieldKind> NATURAL_KINDS = Map.ofEntries(
            Map.entry(Boolean.class, FieldKind.BOOLEAN),
            Map.entry(Long.class, FieldKind.INT64),
            Map.entry(Double.class, FieldKind.FLOAT64),
            Map.entry(BigDecimal.class, FieldKind.DECIMAL),
            Map.entry(LocalDate.class, FieldKind.DATE),
            Map.entry(LocalTime.class, FieldKind.TIME),
            Map.entry(LocalDateTime.class, FieldKind.TIMESTAMP),
            Map.entry(OffsetDateTime.class, FieldKind.TIMESTAMP_WITH_TIMEZONE),
            Map.entry(ZonedDateTime.class, FieldKind.TIMESTAMP_WITH_TIMEZONE),
            Map.entry(byte[].class, FieldKind.ARRAY_OF_INT8),
            Map.entry(float[].class, FieldKind.ARRAY_OF_FLOAT32));

    private GenericRecords() {}

    /** In the order of their names. */
    static Map<String, FieldKind> kindsOf(GenericRecord record) {
        Map<String, FieldKind> kinds = new TreeMap<>();
        record.getFieldNames().forEach(name -> kinds.put(name, record.getFieldKind(name)));
        return kinds;
    }

    static Fields fields(Map<String, FieldKind> kinds) {
        List<String> names = List.copyOf(kinds.keySet());
        List<Method> getters = kinds.values().stream()
                .map(kind -> requireNonNull(GETTERS.get(kind)))
                .toList();
        List<JavaType> types = getters.stream()
                .map(getter -> JavaType.of(getter.getReturnType()))
                .toList();
        return new Fields(names, types, (record, index) -> invoke(getters.get(index), record, names.get(index)));
    }

    /** With just the template's fields, the record gets its schema. Otherwise fields that they share keep their kinds. */
    static GenericRecord build(Map<?, ?> dict, @Nullable GenericRecord template, Binder binder, int depth) {
        return build(dict, template, TYPE_NAME, binder, depth);
    }

    static GenericRecord build(
            Map<?, ?> dict, @Nullable GenericRecord template, String typeName, Binder binder, int depth) {
        Mismatch.checkDepth(depth);
        GenericRecordBuilder builder =
                template != null && template.getFieldNames().equals(dict.keySet())
                        ? template.newBuilder()
                        : GenericRecordBuilder.compact(typeName);
        dict.forEach((key, value) -> {
            if (value == TaggedValues.ABSENT) {
                return;
            }
            try {
                if (!(key instanceof String name)) {
                    throw Binder.expected(String.class, key);
                }
                GenericRecord source =
                        template != null && template.getFieldNames().contains(name) ? template : null;
                FieldKind kind = source == null ? naturalKind(value) : source.getFieldKind(name);
                Method setter = SETTERS.get(kind);
                Class<?> type = requireNonNull(setter).getParameterTypes()[1];
                Object bound = type == GenericRecord.class && value instanceof Map<?, ?> nested
                        ? build(nested, source == null ? null : source.getGenericRecord(name), binder, depth + 1)
                        : type == GenericRecord[].class && value instanceof List<?> list
                                ? buildAll(
                                        list,
                                        source == null ? null : source.getArrayOfGenericRecord(name),
                                        binder,
                                        depth + 1)
                                : binder.bind(value, JavaType.of(type), depth);
                invoke(setter, builder, name, bound);
            } catch (Mismatch e) {
                throw e.inField(String.valueOf(key));
            }
        });
        try {
            return builder.build();
        } catch (HazelcastSerializationException e) {
            throw new Mismatch(String.valueOf(e.getMessage()));
        }
    }

    private static @Nullable GenericRecord[] buildAll(
            List<?> dicts, GenericRecord @Nullable [] templates, Binder binder, int depth) {
        GenericRecord template = templates == null
                ? null
                : Arrays.stream(templates).filter(Objects::nonNull).findFirst().orElse(null);
        return Binder.eachElement(dicts, each -> {
                    if (each != null && !(each instanceof Map)) {
                        throw Binder.expected(GenericRecord.class, each);
                    }
                    return each == null ? null : build((Map<?, ?>) each, template, binder, depth + 1);
                })
                .toArray(new GenericRecord[0]);
    }

    /** None and an empty list give nothing to go by, and are taken for strings. */
    private static FieldKind naturalKind(@Nullable Object value) {
        if (value instanceof Map) {
            return FieldKind.COMPACT;
        }
        FieldKind kind = value == null ? null : NATURAL_KINDS.get(value.getClass());
        List<?> elements = Binder.elementsOf(value);
        if (kind != null || elements == null) {
            return Objects.requireNonNullElse(kind, FieldKind.STRING);
        }
        Object first = elements.stream().filter(Objects::nonNull).findFirst().orElse(null);
        if (first != null && (first instanceof List || first.getClass().isArray())) {
            throw new Mismatch("a GenericRecord has no arrays of arrays");
        }
        String element = naturalKind(elements.stream().anyMatch(Double.class::isInstance) ? (Object) 0.0 : first)
                .name();
        boolean nullable = elements.stream().anyMatch(Objects::isNull) && element.matches("BOOLEAN|INT64|FLOAT64");
        return FieldKind.valueOf("ARRAY_OF_" + (nullable ? "NULLABLE_" : "") + element);
    }

    private static @Nullable Object invoke(Method method, Object target, @Nullable Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw new Mismatch(String.valueOf(Objects.requireNonNullElse(e.getCause(), e)));
        }
    }

    /** {@code ARRAY_OF_INT32} has {@code getArrayOfInt32}, and so on. */
    private static Map<FieldKind, Method> accessors(Class<?> owner, String prefix) {
        Map<FieldKind, Method> accessors = new EnumMap<>(FieldKind.class);
        for (FieldKind kind : FieldKind.values()) {
            String name = prefix
                    + kind.name()
                            .replaceAll("COMPACT|PORTABLE", "GenericRecord")
                            .replace("_", "");
            Arrays.stream(owner.getMethods())
                    .filter(method -> method.getName().equalsIgnoreCase(name))
                    .forEach(method -> accessors.put(kind, method));
        }
        return accessors;
    }
}
