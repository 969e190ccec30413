package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import com.hazelcast.jet.datamodel.ItemsByTag;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.datamodel.Tag;
import com.hazelcast.nio.serialization.FieldKind;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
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
import org.jspecify.annotations.Nullable;

/** Writes Java values as their natural Python ones, or throws a {@link Mismatch}. Not thread-safe. */
public final class ValueWriter {
    private static final int MAX_SCHEMAS = 1000;

    private final int maxItemSize;
    private final Conversions conversions;
    // Not a ClassValue, which would tie the job's class loader to JDK classes.
    private final Map<Class<?>, Form> forms = new HashMap<>();
    /** By class or by schema. */
    private final Map<Object, Fields> fields = new HashMap<>();

    private final JacksonTrees jackson = new JacksonTrees();
    private final AvroRecords avro = new AvroRecords();
    private final ProtobufMessages protobuf = new ProtobufMessages();
    private long end;

    public ValueWriter(int maxItemSize, Conversions conversions) {
        this.maxItemSize = maxItemSize;
        this.conversions = conversions;
    }

    /** One value as a pickle of its own. */
    public static byte[] pickle(@Nullable Object value, int maxSize, Conversions conversions) {
        PickleWriter out = new PickleWriter();
        out.begin();
        new ValueWriter(maxSize, conversions).write(value, out);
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
        try {
            value(value, out, depth);
        } catch (Mismatch | HazelcastException | HazelcastInstanceNotActiveException e) {
            throw e; // The last two are the member's trouble, not the item's.
        } catch (RuntimeException e) {
            throw new Mismatch("reading it threw " + e);
        }
    }

    int maxItemSize() {
        return maxItemSize;
    }

    boolean hasConverter(Class<?> type) {
        return formOf(type) == Form.CONVERTED;
    }

    boolean isBean(Class<?> type) {
        return formOf(type) == Form.BEAN;
    }

    /** What crosses in the value's place, if it only stands for another. */
    @Nullable
    Object plain(Object value) {
        return switch (formOf(value.getClass())) {
            case CONVERTED ->
                requireNonNull(conversions.converterFor(value.getClass())).write(value);
            case OPTIONAL -> ((Optional<?>) value).orElse(null);
            case TEXT -> value.toString();
            case BUFFER -> {
                ByteBuffer buffer = (ByteBuffer) value;
                byte[] bytes = new byte[buffer.remaining()];
                buffer.get(buffer.position(), bytes);
                yield bytes;
            }
            case OLD_TIME -> OldTimes.toModern((java.util.Date) value);
            case TAG -> ((Tag<?>) value).index();
            case BY_TAG -> JetValues.byIndex((ItemsByTag) value);
            case JACKSON -> jackson.read(value);
            case AVRO_PART -> avro.readPart(value);
            case UNREADABLE -> throw Mismatch.unreadable((HazelcastSerializationException) value);
            default -> value;
        };
    }

    /** Null unless the value is a record of some kind. The same for all of one class or schema. */
    @Nullable
    Fields fieldsOf(Object value) {
        if (fields.size() > MAX_SCHEMAS) {
            fields.clear();
        }
        Class<?> type = value.getClass();
        return switch (formOf(type)) {
            case BEAN -> fields.computeIfAbsent(type, any -> ClassModel.of(type).fields(JavaType.of(type)));
            case GENERIC -> {
                Map<String, FieldKind> kinds = GenericRecords.kindsOf((GenericRecord) value);
                yield fields.computeIfAbsent(kinds, any -> GenericRecords.fields(kinds));
            }
            case AVRO -> fields.computeIfAbsent(avro.schemaOf(value), avro::fields);
            case PROTOBUF -> fields.computeIfAbsent(protobuf.descriptorOf(value), protobuf::fields);
            default -> null;
        };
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
        switch (formOf(value.getClass())) {
            case ENUM -> out.name(((Enum<?>) value).name());
            case BIG_INTEGER -> out.integer((BigInteger) value);
            case DECIMAL -> call("Decimal", value, out);
            case UUID -> call("UUID", value, out);
            case TIME -> TimeWriter.write(value, out);
            case JSON -> call("parsed", value, out);
            case BYTES -> bytes((byte[]) value, out);
            case PRIMITIVES -> array(value, out);
            case WINDOW -> {
                KeyedWindowResult<?, ?> window = (KeyedWindowResult<?, ?>) value;
                out.beginCall("KeyedWindowResult");
                elements(
                        Arrays.asList(window.key(), window.result(), window.start(), window.end(), window.isEarly()),
                        out,
                        depth + 1);
                out.endCall();
            }
            case TUPLE -> {
                out.beginTuple();
                elements(partsOf(value), out, depth + 1);
                out.endTuple();
            }
            case SEQUENCE -> {
                out.beginList();
                elements(
                        value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value, out, depth + 1);
                out.endList();
            }
            case MAP -> map((Map<?, ?>) value, out, depth + 1);
            case BEAN, GENERIC, AVRO, PROTOBUF -> record(value, requireNonNull(fieldsOf(value)), out, depth + 1);
            case CONVERTED -> {
                Mismatch.checkDepth(depth + 1); // It may return what it was given.
                value(plain(value), out, depth + 1);
            }
            default -> value(plain(value), out, depth);
        }
    }

    /** A map's entry is deserialized only as it is read. */
    private static List<@Nullable Object> partsOf(Object tuple) {
        try {
            return JetValues.elementsOf(tuple);
        } catch (HazelcastSerializationException e) {
            throw Mismatch.unreadable(e);
        }
    }

    private void record(Object record, Fields parts, PickleWriter out, int depth) {
        Mismatch.checkDepth(depth);
        out.beginDict();
        List<String> names = parts.names();
        for (int i = 0; i < names.size(); i++) {
            try {
                out.name(names.get(i));
                value(parts.get(record, i), out, depth);
            } catch (Mismatch e) {
                throw e.inField(names.get(i));
            }
        }
        out.endDict();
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
        Set<@Nullable Object> keys = map.keySet().stream().allMatch(String.class::isInstance) ? null : new HashSet<>();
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
        if (key instanceof Number number && !hasConverter(key.getClass())) {
            return Double.isFinite(number.doubleValue())
                    ? Scalars.exactly(number).stripTrailingZeros()
                    : number.doubleValue();
        }
        if (key == null || key instanceof String) {
            return key;
        }
        return switch (formOf(key.getClass())) {
            case ENUM -> ((Enum<?>) key).name();
            case CONVERTED, TEXT, OLD_TIME, TAG, BUFFER, AVRO_PART -> {
                Object plain = plain(key);
                yield key.getClass().isInstance(plain) ? key : asPythonSeesKey(plain);
            }
            case TUPLE ->
                JetValues.elementsOf(key).stream()
                        .<@Nullable Object>map(this::asPythonSeesKey)
                        .toList();
            case BYTES -> ByteBuffer.wrap((byte[]) key);
            case UUID -> key;
            case TIME ->
                key instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
                        ? Instant.from(time)
                        : key;
            default ->
                throw new Mismatch(
                        "a " + key.getClass().getName() + " cannot be the key of a dict. Send the entries as a list");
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

    private void array(Object array, PickleWriter out) {
        if (PrimitiveArrays.sizeOf(array) > room(out)) {
            throw tooLarge(maxItemSize);
        }
        out.array(PrimitiveArrays.typecodeOf(array), array, Array.getLength(array));
    }

    private int room(PickleWriter out) {
        return (int) Math.min(maxItemSize, end - out.size());
    }

    Form formOf(Class<?> type) {
        Form known = forms.get(type);
        return known != null
                ? known
                : forms.computeIfAbsent(
                        type, any -> conversions.converterFor(type) == null ? Form.of(type) : Form.CONVERTED);
    }
}
