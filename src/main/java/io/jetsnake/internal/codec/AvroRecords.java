package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and builds Avro's generic and generated records, by their schemas. */
final class AvroRecords {
    private static final String RECORD = "avro.generic.IndexedRecord";

    private final ReflectiveCalls calls = new ReflectiveCalls();

    static boolean covers(Class<?> type) {
        return ReflectiveCalls.ancestor(type, RECORD) != null;
    }

    /** A generic record's enum symbol, or a fixed number of bytes. */
    static boolean coversPart(Class<?> type) {
        return ReflectiveCalls.ancestor(type, "avro.generic.GenericEnumSymbol") != null
                || ReflectiveCalls.ancestor(type, "avro.generic.GenericFixed") != null;
    }

    Object readPart(Object part) {
        return kindOf(schemaOf(part)).equals("FIXED") ? calls.value(part, "bytes") : part.toString();
    }

    Object schemaOf(Object record) {
        return calls.value(record, "getSchema");
    }

    Fields fields(Object schema) {
        List<?> fields = calls.list(schema, "getFields");
        List<String> names =
                fields.stream().map(field -> calls.text(field, "name")).toList();
        List<List<?>> branches = fields.stream()
                .<List<?>>map(field -> branchesOf(calls.value(field, "schema")))
                .toList();
        List<JavaType> types = branches.stream().map(this::typeOf).toList();
        List<Boolean> nullable = branches.stream().map(this::allowsNull).toList();
        return new Fields(names, types, nullable, (record, index) -> calls.call(record, "get", index));
    }

    /** A generated class has its own schema. Any other record gets that of the input. */
    Object build(Map<?, ?> dict, Class<?> type, @Nullable Object input, Binder binder, int depth) {
        if (ReflectiveCalls.ancestor(type, "avro.specific.SpecificRecordBase") != null
                && !Modifier.isAbstract(type.getModifiers())) {
            Object record = ReflectiveCalls.create(type);
            return fill(record, dict, new Building(calls.value(record, "getSpecificData"), binder), depth);
        }
        if (input == null || !covers(input.getClass())) {
            throw new Mismatch(
                    "a generic Avro record takes its schema from the stage's input, which is no Avro record. "
                            + "Declare a generated class as the result");
        }
        Object data = calls.value(
                ReflectiveCalls.sibling(requireNonNull(ReflectiveCalls.ancestor(type, RECORD)), "GenericData"), "get");
        return fill(calls.value(data, "newRecord", null, schemaOf(input)), dict, new Building(data, binder), depth);
    }

    /** @param data Avro's {@code GenericData}, which makes the objects */
    private record Building(Object data, Binder binder) {}

    private Object fill(Object record, Map<?, ?> dict, Building building, int depth) {
        Mismatch.checkDepth(depth);
        List<?> fields = calls.list(schemaOf(record), "getFields");
        building.binder.checkKeys(
                dict, fields.stream().map(field -> calls.text(field, "name")).toList());
        for (Object field : fields) {
            String name = calls.text(field, "name");
            try {
                calls.call(
                        record,
                        "put",
                        calls.value(field, "pos"),
                        dict.containsKey(name)
                                ? build(dict.get(name), calls.value(field, "schema"), building, depth)
                                : omitted(field, building));
            } catch (Mismatch e) {
                throw e.inField(name);
            }
        }
        return record;
    }

    private @Nullable Object omitted(Object field, Building building) {
        Object schema = calls.value(field, "schema");
        boolean hasDefault = calls.is(field, "hasDefaultValue");
        if (!building.binder.isLenient() || !(hasDefault || allowsNull(branchesOf(schema)))) {
            throw new Mismatch(
                    "it is missing. With setLenientResults, a field that has a default or may be null can be");
        }
        return hasDefault
                ? calls.call(building.data, "deepCopy", schema, calls.call(building.data, "getDefaultValue", field))
                : null;
    }

    private @Nullable Object build(@Nullable Object value, Object schema, Building building, int depth) {
        String kind = kindOf(schema);
        if (kind.equals("UNION")) {
            return union(value, schema, building, depth);
        }
        boolean isNull = value == null || value == TaggedValues.ABSENT;
        if (value == null || isNull || kind.equals("NULL")) {
            if (isNull != kind.equals("NULL")) {
                throw new Mismatch(
                        "expected Avro's " + kind.toLowerCase(Locale.ROOT) + ", but got " + Binder.describe(value));
            }
            return null;
        }
        Object logical = calls.call(schema, "getLogicalType");
        Object conversion = logical == null ? null : calls.call(building.data, "getConversionFor", logical);
        if (conversion != null) {
            JavaType type = JavaType.of((Class<?>) calls.value(conversion, "getConvertedType"));
            return storable(
                    requireNonNull(building.binder.bind(value, type, depth)),
                    schema,
                    requireNonNull(logical),
                    conversion);
        }
        return switch (kind) {
            case "RECORD" ->
                fill(calls.value(building.data, "newRecord", null, schema), Binder.dictOf(value), building, depth + 1);
            case "ARRAY" -> {
                Object element = calls.value(schema, "getElementType");
                yield Binder.eachElement(value, each -> build(each, element, building, depth + 1));
            }
            case "MAP" -> {
                Object element = calls.value(schema, "getValueType");
                yield Binder.eachEntry(
                        value,
                        key -> text((String) Scalars.convert(key, String.class), schema),
                        each -> build(each, element, building, depth + 1));
            }
            default ->
                primitive(
                        requireNonNull(building.binder.bind(value, javaTypeOf(kind), depth)),
                        kind,
                        schema,
                        building.data);
        };
    }

    /** A record holds any value of the Java class, and would round or refuse it only when it is serialized. */
    private Object storable(Object value, Object schema, Object logical, Object conversion) {
        Class<?> conversions = ReflectiveCalls.sibling(schema.getClass(), "Conversions");
        Object raw = calls.value(conversions, "convertToRawType", value, schema, logical, conversion);
        Object back = calls.value(conversions, "convertToLogicalType", raw, schema, logical, conversion);
        if (value instanceof BigDecimal decimal ? decimal.compareTo((BigDecimal) back) != 0 : !value.equals(back)) {
            throw new Mismatch(
                    "Avro's " + calls.text(logical, "getName") + " would make " + back + " of " + value + ". Round it");
        }
        return value;
    }

    private Object primitive(Object value, String kind, Object schema, Object data) {
        if (kind.equals("ENUM") && !calls.is(schema, "hasEnumSymbol", value)) {
            throw new Mismatch(
                    "expected one of " + calls.text(schema, "getEnumSymbols") + ", but got " + Binder.describe(value));
        }
        if (kind.equals("FIXED") && !calls.value(schema, "getFixedSize").equals(((byte[]) value).length)) {
            throw new Mismatch(
                    "expected " + calls.text(schema, "getFixedSize") + " bytes, but got " + ((byte[]) value).length);
        }
        return switch (kind) {
            case "ENUM" -> calls.value(data, "createEnum", value, schema);
            case "FIXED" -> calls.value(data, "createFixed", null, value, schema);
            case "BYTES" -> ByteBuffer.wrap((byte[]) value);
            case "STRING" -> text((String) value, schema);
            default -> value;
        };
    }

    /** As Avro's own reader would have made it, since a map finds its keys by that. */
    private Object text(String text, Object schema) {
        return "String".equals(calls.call(schema, "getProp", "avro.java.string"))
                ? text
                : ReflectiveCalls.create(ReflectiveCalls.sibling(schema.getClass(), "util.Utf8"), text);
    }

    /** The first branch that takes the value, but one of the value's own kind before one that would convert it. */
    private @Nullable Object union(@Nullable Object value, Object schema, Building building, int depth) {
        List<String> preferred = value instanceof Double
                ? List.of("DOUBLE", "FLOAT")
                : value instanceof Long ? List.of("INT", "LONG") : List.of();
        List<?> branches = branchesOf(schema).stream()
                .sorted(Comparator.comparing(branch -> kindOf(branch).equals("NULL")
                        ? -1
                        : value instanceof Map<?, ?> dict
                                ? keysBeyond(dict, branch)
                                : preferred.indexOf(kindOf(branch)) & Integer.MAX_VALUE))
                .toList();
        Mismatch last = new Mismatch("the union has no branch");
        for (Object branch : branches) {
            try {
                return build(value, branch, building, depth);
            } catch (Mismatch e) {
                last = e;
            }
        }
        throw last;
    }

    /** How many of a dict's keys a lenient result would lose in this branch. */
    private int keysBeyond(Map<?, ?> dict, Object branch) {
        return kindOf(branch).equals("RECORD")
                ? (int) dict.keySet().stream()
                        .filter(key -> !(key instanceof String name) || calls.call(branch, "getField", name) == null)
                        .count()
                : 0;
    }

    /** A logical type's Java class depends on the conversions that the record's reader had. */
    private JavaType typeOf(List<?> branches) {
        List<?> others = branches.stream()
                .filter(branch -> !kindOf(branch).equals("NULL"))
                .toList();
        if (others.size() != 1 || calls.call(others.get(0), "getLogicalType") != null) {
            return JavaType.OBJECT;
        }
        Object schema = others.get(0);
        return switch (kindOf(schema)) {
            case "ARRAY" ->
                new JavaType(List.class, List.of(typeOf(branchesOf(calls.value(schema, "getElementType")))));
            case "MAP" ->
                new JavaType(
                        Map.class,
                        List.of(JavaType.of(String.class), typeOf(branchesOf(calls.value(schema, "getValueType")))));
            default -> javaTypeOf(kindOf(schema));
        };
    }

    private static JavaType javaTypeOf(String kind) {
        return JavaType.ofKind(kind.equals("ENUM") ? "STRING" : kind);
    }

    private boolean allowsNull(List<?> branches) {
        return branches.stream().anyMatch(branch -> kindOf(branch).equals("NULL"));
    }

    private List<?> branchesOf(Object schema) {
        return kindOf(schema).equals("UNION") ? calls.list(schema, "getTypes") : List.of(schema);
    }

    private String kindOf(Object schema) {
        return ((Enum<?>) calls.value(schema, "getType")).name();
    }
}
