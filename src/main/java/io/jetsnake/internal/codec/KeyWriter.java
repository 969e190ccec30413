package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the canonical bytes of a key, as {@code keys.py} defines them: keys that Python takes for equal have equal bytes,
 * on any member. State is stored under them. Not thread-safe.
 */
public final class KeyWriter {
    static final int MAX_SIZE = 64 << 10;
    private static final byte FORMAT = 1;
    private static final int MAX_SCALE = 10_000;
    private static final BigInteger NANOS = BigInteger.valueOf(1_000_000_000);

    private final Conversions conversions;
    private final ValueWriter values;

    public KeyWriter(Conversions conversions) {
        this.conversions = conversions;
        this.values = new ValueWriter(MAX_SIZE, conversions);
    }

    /** For a string or an integer, which Python can read back from these bytes. Null for any other key. */
    public static byte @Nullable [] simple(@Nullable Object key) {
        if (key instanceof PythonKey encoded) {
            return encoded.canonical();
        }
        if (key instanceof String text) {
            return tagged(true, 's', utf8(text));
        }
        if (key instanceof Number number && ValueWriter.isFixedInteger(number)) {
            return tagged(true, 'n', ascii(Long.toString(number.longValue(), 16) + "/1"));
        }
        return null;
    }

    /** Throws a {@link Mismatch} for a value that cannot be a key. */
    public byte[] canonical(@Nullable Object key) {
        byte[] simple = simple(key);
        if (simple != null) {
            return simple;
        }
        byte[] value = encode(key, 0);
        if (value[0] == '0') {
            throw new Mismatch("it is null");
        }
        return ByteBuffer.allocate(1 + value.length).put(FORMAT).put(value).array();
    }

    /** What the handler gets as the key. Null for one that is {@link #simple}. */
    public byte @Nullable [] pickle(Object key) {
        if (key instanceof PythonKey encoded) {
            return encoded.pickle().length == 0 ? null : encoded.pickle();
        }
        return key instanceof String || ValueWriter.isFixedInteger(key)
                ? null
                : ValueWriter.pickle(key, 4 * MAX_SIZE, conversions);
    }

    private byte[] encode(@Nullable Object value, int depth) {
        Mismatch.checkDepth(depth);
        if (value == null) {
            return tagged('0', new byte[0]);
        }
        if (value instanceof String text) {
            return tagged('s', utf8(text));
        }
        if (value instanceof Boolean flag) {
            return number(flag ? 1 : 0);
        }
        if (value instanceof Double || value instanceof Float || ValueWriter.isFixedInteger(value)) {
            return number((Number) value);
        }
        return switch (values.formOf(value.getClass())) {
            case ENUM -> encode(((Enum<?>) value).name(), depth);
            case BIG_INTEGER, DECIMAL -> number((Number) value);
            case UUID -> tagged('u', ascii(value.toString()));
            case TIME -> time(value);
            case BYTES -> tagged('b', (byte[]) value);
            case TUPLE -> collection('l', JetValues.elementsOf(value), depth);
            case SEQUENCE ->
                collection(
                        value instanceof Set ? 'S' : 'l',
                        value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value,
                        depth);
            case MAP ->
                collection(
                        'm',
                        ((Map<?, ?>) value)
                                .entrySet().stream()
                                        .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                                        .toList(),
                        depth);
            case BEAN, GENERIC, AVRO, PROTOBUF -> {
                Fields fields = requireNonNull(values.fieldsOf(value));
                yield collection(
                        'm',
                        IntStream.range(0, fields.names().size())
                                .mapToObj(i -> Arrays.asList(fields.names().get(i), fields.get(value, i)))
                                .toList(),
                        depth);
            }
            case JSON, PRIMITIVES, WINDOW ->
                throw new Mismatch("a " + value.getClass().getSimpleName()
                        + " cannot be a key. Use strings, numbers, and lists or records of them");
            default -> encode(values.plain(value), depth + 1);
        };
    }

    private byte[] collection(char kind, Collection<?> elements, int depth) {
        List<byte[]> parts = new ArrayList<>();
        int size = 0;
        for (Object element : elements) {
            byte[] part = encode(element, depth + 1);
            size = checked(size + part.length);
            parts.add(part);
        }
        if (kind != 'l') {
            parts.sort(Arrays::compareUnsigned);
        }
        ByteBuffer content = ByteBuffer.allocate(size);
        parts.forEach(content::put);
        return tagged(kind, content.array());
    }

    /** A fraction in its lowest terms. */
    private static byte[] number(Number value) {
        if ((value instanceof Double || value instanceof Float) && !Double.isFinite(value.doubleValue())) {
            return tagged(
                    'n', ascii(Double.isNaN(value.doubleValue()) ? "nan" : value.doubleValue() > 0 ? "inf" : "-inf"));
        }
        BigDecimal exact = Scalars.exactly(value);
        if (Math.abs((long) exact.scale()) > MAX_SCALE) {
            throw new Mismatch("it is too large or too small");
        }
        exact = exact.setScale(Math.max(exact.scale(), 0));
        BigInteger denominator = BigInteger.TEN.pow(exact.scale());
        BigInteger common = exact.unscaledValue().gcd(denominator);
        return tagged(
                'n',
                ascii(exact.unscaledValue().divide(common).toString(16) + "/"
                        + denominator.divide(common).toString(16)));
    }

    private static byte[] time(Object value) {
        if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)) {
            return span("moment in UTC", Duration.between(Instant.EPOCH, Instant.from(time)));
        } else if (value instanceof LocalDateTime local) {
            return span("moment", Duration.between(Instant.EPOCH, local.toInstant(ZoneOffset.UTC)));
        } else if (value instanceof LocalTime time) {
            return span("clock", Duration.ofNanos(time.toNanoOfDay()));
        } else if (value instanceof OffsetTime time) {
            return span(
                    "clock in UTC",
                    Duration.ofNanos(time.toLocalTime().toNanoOfDay())
                            .minusSeconds(time.getOffset().getTotalSeconds()));
        } else if (value instanceof Duration duration) {
            return span("span", duration);
        }
        return value instanceof LocalDate date
                ? tagged('t', ascii("day " + date.toEpochDay()))
                : tagged('s', utf8(value.toString()));
    }

    private static byte[] span(String kind, Duration span) {
        return tagged(
                't',
                ascii(kind + " "
                        + BigInteger.valueOf(span.getSeconds())
                                .multiply(NANOS)
                                .add(BigInteger.valueOf(span.getNano()))));
    }

    private static byte[] tagged(char kind, byte[] content) {
        return tagged(false, kind, content);
    }

    private static byte[] tagged(boolean whole, char kind, byte[] content) {
        int colon = whole ? 3 : 2;
        for (int rest = checked(content.length); rest >= 10; rest /= 10) {
            colon++;
        }
        byte[] bytes = new byte[colon + 1 + content.length];
        bytes[0] = FORMAT;
        bytes[whole ? 1 : 0] = (byte) kind;
        for (int i = colon - 1, rest = content.length; i > (whole ? 1 : 0); i--, rest /= 10) {
            bytes[i] = (byte) ('0' + rest % 10);
        }
        bytes[colon] = ':';
        System.arraycopy(content, 0, bytes, colon + 1, content.length);
        return bytes;
    }

    private static byte[] utf8(String text) {
        checked(text.length());
        return Utf8.encode(text);
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    private static int checked(int size) {
        if (size > MAX_SIZE) {
            throw new Mismatch("it is over the limit of " + MAX_SIZE + " bytes for a key. Use a hash of it");
        }
        return size;
    }
}
