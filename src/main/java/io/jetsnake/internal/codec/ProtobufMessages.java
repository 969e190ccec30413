package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and builds Protobuf's generated and dynamic messages, by their descriptors. */
final class ProtobufMessages {
    private static final String MESSAGE = "protobuf.Message";
    private static final BigInteger TWO_TO_64 = BigInteger.ONE.shiftLeft(Long.SIZE);

    private final ReflectiveCalls calls = new ReflectiveCalls();

    static boolean covers(Class<?> type) {
        return ReflectiveCalls.ancestor(type, MESSAGE) != null;
    }

    /** Throws if the message holds more than its descriptor's own fields. */
    Object descriptorOf(Object message) {
        Object descriptor = calls.value(message, "getDescriptorForType");
        boolean unknown = !calls.value(calls.value(message, "getUnknownFields"), "getSerializedSize")
                .equals(0);
        if (unknown
                || (calls.is(descriptor, "isExtendable")
                        && ((Map<?, ?>) calls.value(message, "getAllFields"))
                                .keySet().stream().anyMatch(field -> calls.is(field, "isExtension")))) {
            throw new Mismatch(
                    calls.text(descriptor, "getFullName") + " holds unknown fields or extensions, which would be "
                            + "lost. Parse it with the current schema or through DiscardUnknownFieldsParser, or send toByteArray()");
        }
        return descriptor;
    }

    Fields fields(Object descriptor) {
        List<?> fields = calls.list(descriptor, "getFields");
        List<String> names =
                fields.stream().map(field -> calls.text(field, "getName")).toList();
        List<JavaType> types = fields.stream().map(this::typeOf).toList();
        return new Fields(
                names,
                types,
                fields.stream().map(field -> calls.is(field, "hasPresence")).toList(),
                (message, index) -> read(message, fields.get(index)));
    }

    /** A generated class has its own descriptor. Any other message gets that of the input. */
    Object build(Map<?, ?> dict, Class<?> type, @Nullable Object input, Binder binder, int depth) {
        boolean generated = !type.getPackageName()
                        .equals(requireNonNull(ReflectiveCalls.ancestor(type, MESSAGE))
                                .getPackageName())
                || !(Modifier.isAbstract(type.getModifiers())
                        || type.getSimpleName().equals("DynamicMessage"));
        Object prototype = generated ? calls.value(type, "getDefaultInstance") : input;
        if (!type.isInstance(prototype) || prototype == null) {
            throw new Mismatch(
                    "a " + type.getSimpleName() + " takes its descriptor from the stage's input, which is none. "
                            + "Declare a generated class as the result");
        }
        return fill(calls.value(prototype, "newBuilderForType"), dict, binder, depth);
    }

    private @Nullable Object read(Object message, Object field) {
        if (!calls.is(field, "isRepeated")) {
            boolean unset = calls.is(field, "hasPresence") && !calls.is(message, "hasField", field);
            return unset ? null : plain(calls.value(message, "getField", field), field);
        }
        List<?> elements = (List<?>) calls.value(message, "getField", field);
        if (!calls.is(field, "isMapField")) {
            return elements.stream().map(element -> plain(element, field)).toList();
        }
        List<?> parts = partsOf(field);
        Map<Object, Object> map = new LinkedHashMap<>();
        for (Object entry : elements) {
            map.put(
                    plain(calls.value(entry, "getField", parts.get(0)), parts.get(0)),
                    plain(calls.value(entry, "getField", parts.get(1)), parts.get(1)));
        }
        return map;
    }

    private Object plain(Object value, Object field) {
        return switch (kindOf(field)) {
            case "BYTE_STRING" -> calls.value(value, "toByteArray");
            // A number that the schema has no name for is kept as a number.
            case "ENUM" -> calls.value(value, calls.value(value, "getIndex").equals(-1) ? "getNumber" : "getName");
            case "INT" -> isUnsigned(field) ? (Object) Integer.toUnsignedLong((Integer) value) : value;
            case "LONG" ->
                isUnsigned(field) && (Long) value < 0
                        ? BigInteger.valueOf((Long) value).add(TWO_TO_64)
                        : value;
            default -> value;
        };
    }

    private Object fill(Object builder, Map<?, ?> dict, Binder binder, int depth) {
        Mismatch.checkDepth(depth);
        List<?> fields = calls.list(calls.value(builder, "getDescriptorForType"), "getFields");
        binder.checkKeys(
                dict, fields.stream().map(field -> calls.text(field, "getName")).toList());
        for (Object field : fields) {
            Object value = dict.get(calls.text(field, "getName"));
            try {
                if (value != null && value != TaggedValues.ABSENT) {
                    set(builder, field, value, binder, depth);
                } else if (value == null
                        && dict.containsKey(calls.text(field, "getName"))
                        && !calls.is(field, "hasPresence")) {
                    throw new Mismatch(
                            "it is None, which this field cannot tell from its default. Declare it optional, or leave it out");
                }
            } catch (Mismatch e) {
                throw e.inField(calls.text(field, "getName"));
            }
        }
        return calls.value(builder, "build");
    }

    private void set(Object builder, Object field, Object value, Binder binder, int depth) {
        Object choice = calls.call(field, "getContainingOneof");
        if (choice != null && calls.is(builder, "hasOneof", choice)) {
            throw new Mismatch("another field of the oneof " + calls.text(choice, "getName") + " has a value too");
        }
        Object built;
        if (calls.is(field, "isMapField")) {
            List<Object> entries = new ArrayList<>();
            Binder.dictOf(value).forEach((key, element) -> {
                Map<String, @Nullable Object> entry = new HashMap<>();
                entry.put("key", key);
                entry.put("value", element);
                entries.add(single(builder, field, entry, binder, depth));
            });
            built = entries;
        } else if (calls.is(field, "isRepeated")) {
            built = Binder.eachElement(value, element -> single(builder, field, element, binder, depth));
        } else {
            built = single(builder, field, value, binder, depth);
        }
        if (!List.of().equals(built)) { // A DynamicMessage tells an empty list from none, though the wire does not.
            calls.call(builder, "setField", field, built);
        }
    }

    private Object single(Object builder, Object field, @Nullable Object value, Binder binder, int depth) {
        String kind = kindOf(field);
        if (value == null) {
            throw new Mismatch("it is None, which a repeated field cannot hold");
        }
        if (kind.equals("MESSAGE")) {
            return fill(calls.value(builder, "newBuilderForField", field), Binder.dictOf(value), binder, depth + 1);
        }
        if (kind.equals("ENUM")) {
            Object type = calls.value(field, "getEnumType");
            Object constant = value instanceof TaggedValues.PythonEnum named ? named.name() : value;
            Object found = constant instanceof Long
                    ? calls.call(type, "findValueByNumberCreatingIfUnknown", Scalars.convert(constant, Integer.class))
                    : calls.call(type, "findValueByName", Scalars.convert(constant, String.class));
            if (found == null) {
                throw new Mismatch(calls.text(type, "getName") + " has no constant " + Mismatch.excerpt(constant));
            }
            return found;
        }
        if (isUnsigned(field)) {
            BigInteger number = (BigInteger) requireNonNull(binder.bind(value, JavaType.of(BigInteger.class), depth));
            if (number.signum() < 0 || number.bitLength() > (kind.equals("INT") ? Integer.SIZE : Long.SIZE)) {
                throw new Mismatch(calls.text(field, "getType") + " cannot hold " + Mismatch.excerpt(number));
            }
            return kind.equals("INT") ? (Object) number.intValue() : (Object) number.longValue();
        }
        Object bound = requireNonNull(binder.bind(value, JavaType.ofKind(kind), depth));
        if (bound instanceof byte[]) {
            return calls.value(ReflectiveCalls.sibling(field.getClass(), "ByteString"), "copyFrom", bound);
        }
        return bound;
    }

    private JavaType typeOf(Object field) {
        if (calls.is(field, "isMapField")) {
            return new JavaType(
                    Map.class, partsOf(field).stream().map(this::typeOf).toList());
        }
        boolean beyondLong = isUnsigned(field) && kindOf(field).equals("LONG");
        JavaType single = beyondLong ? JavaType.OBJECT : JavaType.ofKind(kindOf(field));
        return calls.is(field, "isRepeated") ? new JavaType(List.class, List.of(single)) : single;
    }

    private List<?> partsOf(Object mapField) {
        return calls.list(calls.value(mapField, "getMessageType"), "getFields");
    }

    private boolean isUnsigned(Object field) {
        String type = calls.text(field, "getType");
        return type.startsWith("UINT") || type.startsWith("FIXED");
    }

    private String kindOf(Object field) {
        return calls.text(field, "getJavaType");
    }
}
