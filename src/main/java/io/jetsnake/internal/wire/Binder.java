package io.jetsnake.internal.wire;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what {@link PickleReader} made into the Java type that a user asked for, or throws a {@link Mismatch}. The
 * user's types decide which classes are built; the data never does. Not thread-safe.
 */
public final class Binder {
    private final Map<JavaType, Target> targets = new HashMap<>();

    private record Target(Shape shape, List<JavaType> types) {}

    /** The input is what the value was computed from, and lends its schema to a {@code GenericRecord}. */
    public @Nullable Object bind(@Nullable Object value, Class<?> type, @Nullable Object input) {
        if (type == GenericRecord.class && value instanceof Map<?, ?> fields) {
            return GenericRecords.build(fields, input instanceof GenericRecord template ? template : null, this, 1);
        }
        return bind(value, JavaType.of(type), 0);
    }

    /** The elements of a list or an array from Python; null for anything else. */
    public static @Nullable List<?> elementsOf(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list;
        }
        return value != null && value.getClass().isArray() && !(value instanceof byte[])
                ? PrimitiveArrays.asList(value)
                : null;
    }

    static Mismatch expected(Class<?> type, @Nullable Object value) {
        return new Mismatch("expected " + type.getSimpleName() + ", but got " + describe(value));
    }

    @Nullable
    Object bind(@Nullable Object value, JavaType type, int depth) {
        Class<?> raw = Scalars.boxed(type.raw());
        if (raw == Optional.class) {
            return Optional.ofNullable(bind(value, type.argument(0), depth));
        }
        if (value == null) {
            if (type.raw().isPrimitive()) {
                throw expected(type.raw(), null);
            }
            return null;
        }
        if (value instanceof TaggedValues.PythonEnum constant) {
            return bind(raw.isEnum() ? constant.name() : constant.value(), type, depth);
        }
        if (value instanceof TaggedValues.Unsupported || value instanceof ItemFailure) {
            throw new Mismatch(describe(value) + " has no Java counterpart");
        }
        if (Scalars.isScalar(raw)) {
            return Scalars.convert(value, raw);
        }
        if (raw.isEnum()) {
            return constant(value, raw);
        }
        if (raw == HazelcastJsonValue.class) {
            return new HazelcastJsonValue(Json.of(bind(value, JavaType.OBJECT, depth)));
        }
        if (value instanceof Map<?, ?> map) {
            Mismatch.checkDepth(depth + 1);
            return fromDict(map, type, depth + 1);
        }
        if (raw.isInstance(value) && !(value instanceof List)) {
            return value;
        }
        List<?> elements = elementsOf(value);
        if (elements == null) {
            throw expected(raw, value);
        }
        Mismatch.checkDepth(depth + 1);
        return fromSequence(elements, type, depth + 1);
    }

    private static Object constant(Object value, Class<?> type) {
        for (Object constant : type.getEnumConstants()) {
            if (((Enum<?>) constant).name().equals(value)) {
                return constant;
            }
        }
        throw new Mismatch("expected one of " + Mismatch.excerpt(Arrays.toString(type.getEnumConstants()))
                + ", but got " + describe(value));
    }

    private Object fromSequence(List<?> elements, JavaType type, int depth) {
        Class<?> raw = type.raw();
        if (raw == Map.Entry.class && elements.size() == 2) {
            return new AbstractMap.SimpleImmutableEntry<>(
                    element(elements, 0, type.argument(0), depth), element(elements, 1, type.argument(1), depth));
        }
        if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), elements.size());
            for (int i = 0; i < elements.size(); i++) {
                Array.set(array, i, element(elements, i, type.argument(0), depth));
            }
            return array;
        }
        Collection<@Nullable Object> collection = Binder.<Collection<@Nullable Object>>firstThatIs(
                        raw, Stream.of(ArrayList::new, LinkedHashSet::new, TreeSet::new))
                .orElseThrow(() -> expected(raw, elements));
        for (int i = 0; i < elements.size(); i++) {
            Object element = element(elements, i, type.argument(0), depth);
            if (!fits(() -> collection.add(element))) {
                throw new Mismatch("a " + raw.getSimpleName() + " would lose " + describe(elements.get(i))).atIndex(i);
            }
        }
        return collection;
    }

    private @Nullable Object element(List<?> elements, int index, JavaType type, int depth) {
        Object element = elements.get(index);
        try {
            // These two cross as arrays of numbers, since array.array has neither booleans nor UTF-16 units.
            if (element instanceof Long number && type.raw() == boolean.class && (number == 0 || number == 1)) {
                return number == 1;
            }
            if (element instanceof Long number && type.raw() == char.class && number == (char) number.longValue()) {
                return (char) number.longValue();
            }
            return bind(element, type, depth);
        } catch (Mismatch e) {
            throw e.atIndex(index);
        }
    }

    private Object fromDict(Map<?, ?> dict, JavaType type, int depth) {
        if (type.raw() == GenericRecord.class) {
            return GenericRecords.build(dict, null, this, depth);
        }
        Map<@Nullable Object, @Nullable Object> map = type.raw().isRecord()
                ? null
                : Binder.<Map<@Nullable Object, @Nullable Object>>firstThatIs(
                                type.raw(), Stream.of(LinkedHashMap::new, TreeMap::new))
                        .orElse(null);
        if (map == null) {
            return object(dict, type, depth);
        }
        dict.forEach((key, value) -> {
            try {
                Object boundKey = bind(key, type.argument(0), depth);
                if (!fits(() -> !map.containsKey(boundKey))
                        || (map instanceof TreeMap && !(boundKey instanceof Comparable))) {
                    throw new Mismatch("a " + type.raw().getSimpleName() + " would lose this key");
                }
                map.put(boundKey, bind(value, type.argument(1), depth));
            } catch (Mismatch e) {
                throw e.inField(String.valueOf(key));
            }
        });
        return map;
    }

    private Object object(Map<?, ?> dict, JavaType type, int depth) {
        Target target = targets.computeIfAbsent(type, key -> {
            Shape shape = Shape.of(key.raw());
            return new Target(
                    shape,
                    shape.properties().stream()
                            .map(property -> key.resolve(property.type()))
                            .toList());
        });
        List<Shape.Property> properties = target.shape.properties();
        Object bean = type.raw().isRecord() ? null : target.shape.create();
        @Nullable Object[] components = new Object[properties.size()];
        int used = 0;
        for (int i = 0; i < components.length; i++) {
            Shape.Property property = properties.get(i);
            Object value = dict.get(property.name());
            try {
                if (value == null && !dict.containsKey(property.name())) {
                    if (bean == null) {
                        throw new Mismatch("it is missing; the dict has " + Mismatch.excerpt(dict.keySet()));
                    }
                    continue;
                }
                used++;
                components[i] = bind(value, target.types.get(i), depth);
                if (bean != null) {
                    property.set(bean, components[i]);
                }
                if (bean != null
                        && property.writer() == null
                        && !Objects.deepEquals(property.get(bean), components[i])
                        && target.shape.isStored(property)) {
                    throw new Mismatch(type.raw().getSimpleName()
                            + " has no setter of that type for it, so the value would be lost");
                }
            } catch (Mismatch e) {
                throw e.inField(property.name());
            }
        }
        if (used < dict.size()) {
            List<String> names = properties.stream().map(Shape.Property::name).toList();
            String extra = dict.keySet().stream()
                    .map(String::valueOf)
                    .filter(key -> !names.contains(key))
                    .findFirst()
                    .orElse("");
            throw new Mismatch(type.raw().getSimpleName() + " has no such field, only " + names).inField(extra);
        }
        return bean != null ? bean : target.shape.create(components);
    }

    /** A sorted collection throws for an element that it cannot compare with its others. */
    private static boolean fits(BooleanSupplier attempt) {
        try {
            return attempt.getAsBoolean();
        } catch (ClassCastException | NullPointerException e) {
            return false;
        }
    }

    private static <C> Optional<C> firstThatIs(Class<?> type, Stream<Supplier<C>> candidates) {
        return candidates.map(Supplier::get).filter(type::isInstance).findFirst();
    }

    /** In Python's terms. */
    private static String describe(@Nullable Object value) {
        if (value == null) {
            return "None";
        }
        if (value instanceof TaggedValues.Unsupported unsupported) {
            return unsupported.description();
        }
        if (value instanceof Map || value instanceof List || value.getClass().isArray()) {
            return value instanceof Map
                    ? "a dict"
                    : value instanceof List ? "a list" : value instanceof byte[] ? "bytes" : "an array";
        }
        String kind = Map.<Class<?>, String>of(
                        String.class, "str",
                        Long.class, "int",
                        BigInteger.class, "int",
                        Double.class, "float",
                        Boolean.class, "bool",
                        BigDecimal.class, "Decimal",
                        LocalDateTime.class, "datetime without a time zone")
                .getOrDefault(value.getClass(), "value");
        return "the " + kind + " " + Mismatch.excerpt(value instanceof String ? "'" + value + "'" : value);
    }
}
