package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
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
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what {@link PickleReader} made into the Java type that a user asked for, or throws a {@link Mismatch}. The
 * user's types decide which classes are built; the data never does. Not thread-safe.
 */
public final class Binder {
    private static final int SHALLOW = 4;

    private final Conversions conversions;
    private final Map<JavaType, Assembler> assemblers = new HashMap<>();
    private final Map<Class<?>, Form> forms = new HashMap<>();
    private final JacksonTrees jackson = new JacksonTrees();
    private final AvroRecords avro = new AvroRecords();
    private final ProtobufMessages protobuf = new ProtobufMessages();

    public Binder(Conversions conversions) {
        this.conversions = conversions;
    }

    /** The input is what the value was computed from, and lends its schema to a record whose class has none. */
    public @Nullable Object bind(@Nullable Object value, Class<?> type, @Nullable Object input) {
        return conversions.converters().isEmpty() && isBound(value, type, 0)
                ? value
                : bind(value, JavaType.of(type), input, 0);
    }

    /** Whether it can stay as it was read, as the most common results can. */
    private static boolean isBound(@Nullable Object value, Class<?> type, int depth) {
        if (type == Object.class && value instanceof ArrayList<?> list && depth < SHALLOW) {
            for (int i = 0; i < list.size(); i++) {
                if (!isBound(list.get(i), type, depth + 1)) {
                    return false;
                }
            }
            return true;
        }
        if (value == null) {
            return type == Object.class;
        }
        return (type == Object.class || type == value.getClass())
                && (value instanceof byte[]
                        || value instanceof String
                        || value instanceof Long
                        || value instanceof Double
                        || value instanceof Boolean);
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

    /** For an item that a stage emits. */
    public Object output(@Nullable Object value, Class<?> type, @Nullable Object input) {
        Object output = bind(value, type, input);
        if (output == null) {
            throw new Mismatch(
                    "it is None, and Jet has no null items. To drop an item, use a flatMap stage and return []");
        }
        return output;
    }

    static Mismatch expected(Class<?> type, @Nullable Object value) {
        return new Mismatch("expected " + type.getSimpleName() + ", but got " + describe(value));
    }

    static Map<?, ?> dictOf(Object value) {
        if (value instanceof Map<?, ?> dict) {
            return dict;
        }
        throw new Mismatch("expected a dict, but got " + describe(value));
    }

    public static List<@Nullable Object> eachElement(Object sequence, UnaryOperator<@Nullable Object> convert) {
        List<?> elements = elementsOf(sequence);
        if (elements == null) {
            throw expected(List.class, sequence);
        }
        List<@Nullable Object> converted = new ArrayList<>(elements.size());
        try {
            elements.forEach(element -> converted.add(convert.apply(element)));
        } catch (Mismatch e) {
            throw e.atIndex(converted.size());
        }
        return converted;
    }

    static Map<Object, @Nullable Object> eachEntry(
            Object dict, UnaryOperator<Object> keys, UnaryOperator<@Nullable Object> values) {
        Map<Object, @Nullable Object> converted = new LinkedHashMap<>();
        dictOf(dict).forEach((key, value) -> {
            try {
                if (key == null) {
                    throw expected(String.class, null);
                }
                converted.put(keys.apply(key), values.apply(value));
            } catch (Mismatch e) {
                throw e.inField(String.valueOf(key));
            }
        });
        return converted;
    }

    boolean isLenient() {
        return conversions.lenient();
    }

    /** Refuses a key that is none of these, unless results are lenient. */
    void checkKeys(Map<?, ?> dict, List<String> names) {
        dict.forEach((key, value) -> {
            if (!isLenient() && (key == null || !names.contains(key)) && value != TaggedValues.ABSENT) {
                throw new Mismatch("the schema has no such field, only " + names
                                + ". To ignore it, call setLenientResults")
                        .inField(String.valueOf(key));
            }
        });
    }

    @Nullable
    Object bind(@Nullable Object value, JavaType type, int depth) {
        return bind(value, type, null, depth);
    }

    private @Nullable Object bind(@Nullable Object value, JavaType type, @Nullable Object input, int depth) {
        Class<?> raw = Scalars.boxed(type.raw());
        if (raw == Optional.class) {
            return Optional.ofNullable(bind(value, type.argument(0), depth));
        }
        if (value == null || value == TaggedValues.ABSENT) {
            if (type.raw().isPrimitive()) {
                throw expected(type.raw(), null);
            }
            return null;
        }
        Conversions.Converter converter = conversions.converters().isEmpty() ? null : conversions.converterFor(raw);
        if (converter != null) {
            Mismatch.checkDepth(depth + 1);
            Object made = converter.read(requireNonNull(bind(value, converter.formOf(type), depth + 1)));
            if (made != null && !raw.isInstance(made)) {
                throw new Mismatch(
                        "the converter made a " + made.getClass().getName() + ", which is no " + raw.getName());
            }
            return made;
        }
        if (value instanceof TaggedValues.Stored stored) {
            Object made = stored.bind(this, depth);
            if (!raw.isInstance(made)) {
                return bind(stored.value(), type, input, depth);
            }
            return made;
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
            return value instanceof HazelcastJsonValue
                    ? value
                    : new HazelcastJsonValue(JsonText.of(bind(value, JavaType.OBJECT, depth)));
        }
        if (formOf(raw) == Form.JACKSON) {
            return jackson.build(bind(value, JavaType.OBJECT, depth), raw);
        }
        if (raw == KeyedWindowResult.class) {
            Object fields = value instanceof TaggedValues.KeyedWindow window ? window.fields() : dictOf(value);
            return ((JetValues.Window<?, ?>)
                            requireNonNull(bind(fields, new JavaType(JetValues.Window.class, type.arguments()), depth)))
                    .toJet();
        }
        if (value instanceof Map<?, ?> map) {
            Mismatch.checkDepth(depth + 1);
            return fromDict(map, type, input, depth + 1);
        }
        if (raw.isInstance(value) && !(value instanceof List)) {
            return value;
        }
        if (value instanceof double[] reals && raw == float[].class) {
            return Scalars.toFloats(reals);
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
        if (JetValues.isTuple(raw)) {
            return JetValues.tuple(
                    raw,
                    IntStream.range(0, elements.size())
                            .<@Nullable Object>mapToObj(i -> element(elements, i, type.argument(i), depth))
                            .toList());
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
                .orElseThrow(() -> new Mismatch("a " + raw.getSimpleName()
                        + " cannot be built. Declare a List or a Set, or say how it crosses with addConverter"));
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

    private Object fromDict(Map<?, ?> dict, JavaType type, @Nullable Object input, int depth) {
        return switch (formOf(type.raw())) {
            case GENERIC ->
                GenericRecords.build(dict, input instanceof GenericRecord template ? template : null, this, depth);
            case AVRO -> avro.build(dict, type.raw(), input, this, depth);
            case PROTOBUF -> protobuf.build(dict, type.raw(), input, this, depth);
            case BY_TAG ->
                JetValues.itemsByTag((Map<?, ?>)
                        map(dict, new JavaType(Map.class, List.of(JavaType.of(int.class))), depth));
            default ->
                type.raw().isInterface() || formOf(type.raw()) == Form.MAP || type.raw() == Object.class
                        ? map(dict, type, depth)
                        : object(dict, type, depth);
        };
    }

    private Object map(Map<?, ?> dict, JavaType type, int depth) {
        Map<@Nullable Object, @Nullable Object> map = Binder.<Map<@Nullable Object, @Nullable Object>>firstThatIs(
                        type.raw(), Stream.of(LinkedHashMap::new, TreeMap::new))
                .orElse(null);
        if (map == null) {
            return object(dict, type, depth);
        }
        dict.forEach((key, value) -> {
            if (value == TaggedValues.ABSENT) {
                return;
            }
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
        return assemblers
                .computeIfAbsent(type, key -> new Assembler(key, isLenient()))
                .build(dict, this, depth);
    }

    private Form formOf(Class<?> type) {
        return forms.computeIfAbsent(type, Form::of);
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
    static String describe(@Nullable Object value) {
        if (value == null || value == TaggedValues.ABSENT) {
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
