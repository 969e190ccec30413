package io.jetsnake.internal.codec;

import com.hazelcast.jet.datamodel.Tag;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts a value from Python to a Java type that has no parts, where that changes nothing about it. Only {@code float} rounds. */
final class Scalars {
    /** A decimal's exponent may be huge, and converting it would build a number of that many digits. */
    private static final int MAX_DIGITS = 10_000;

    /** Each returns null for a value of the wrong kind, and throws for one that does not fit. */
    private static final Map<Class<?>, Function<Object, @Nullable Object>> CONVERTERS = new HashMap<>();

    static {
        for (Class<?> type : List.of(
                String.class,
                Boolean.class,
                byte[].class,
                LocalDate.class,
                LocalTime.class,
                LocalDateTime.class,
                OffsetTime.class,
                Duration.class)) {
            CONVERTERS.put(type, value -> null);
        }
        number(Long.class, BigDecimal::longValueExact);
        number(Short.class, BigDecimal::shortValueExact);
        number(Byte.class, BigDecimal::byteValueExact);
        number(BigInteger.class, BigDecimal::toBigIntegerExact);
        number(Double.class, exact -> same(exact, exact.doubleValue()));
        from(
                Integer.class,
                Number.class,
                value -> value instanceof Long whole
                        ? Math.toIntExact(whole)
                        : exactly(value).intValueExact());
        from(Float.class, Number.class, Scalars::toFloat);
        // The digits that Python prints, which convert back to the very same float.
        from(
                BigDecimal.class,
                Number.class,
                value -> value instanceof Double real ? BigDecimal.valueOf(real) : exactly(value));
        from(Character.class, String.class, text -> text.length() == 1 ? text.charAt(0) : null);
        from(UUID.class, String.class, UUID::fromString);
        from(Period.class, String.class, Period::parse);
        from(Year.class, String.class, text -> Year.of(Integer.parseInt(text)));
        from(YearMonth.class, String.class, YearMonth::parse);
        from(MonthDay.class, String.class, MonthDay::parse);
        from(ZoneId.class, String.class, ZoneId::of);
        from(ZoneOffset.class, String.class, ZoneOffset::of);
        from(Currency.class, String.class, Currency::getInstance);
        from(CharSequence.class, String.class, text -> text);
        from(ByteBuffer.class, byte[].class, ByteBuffer::wrap);
        from(Tag.class, Long.class, index -> Tag.tag(Math.toIntExact(index)));
        from(java.sql.Date.class, LocalDate.class, java.sql.Date::valueOf);
        from(java.sql.Time.class, LocalTime.class, OldTimes::time);
        moment(java.sql.Timestamp.class, zoned -> java.sql.Timestamp.from(zoned.toInstant()));
        moment(java.util.Date.class, zoned -> OldTimes.date(zoned.toInstant()));
        moment(Instant.class, ZonedDateTime::toInstant);
        moment(OffsetDateTime.class, ZonedDateTime::toOffsetDateTime);
        moment(ZonedDateTime.class, zoned -> zoned);
    }

    private Scalars() {}

    static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    /** For a type that is boxed. */
    static boolean isScalar(Class<?> type) {
        return CONVERTERS.containsKey(type);
    }

    static Object convert(Object value, Class<?> type) {
        if (type.isInstance(value)) {
            return value;
        }
        Object converted;
        try {
            converted = Objects.requireNonNull(CONVERTERS.get(type)).apply(value);
        } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
            throw new Mismatch(type.getSimpleName() + " cannot hold " + Mismatch.excerpt(value) + " exactly");
        }
        if (converted == null) {
            throw Binder.expected(type, value);
        }
        return converted;
    }

    static BigDecimal exactly(Number number) {
        if (number instanceof BigDecimal decimal) {
            return decimal;
        }
        if (number instanceof Double || number instanceof Float) {
            return new BigDecimal(number.doubleValue());
        }
        return number instanceof BigInteger big ? new BigDecimal(big) : BigDecimal.valueOf(number.longValue());
    }

    /** Whoever declares single precision asks for the nearest such number. */
    static float toFloat(Number value) {
        float rounded = value.floatValue();
        if (Float.isInfinite(rounded) && !(value instanceof Double real && real.isInfinite())) {
            throw overflow(value);
        }
        return rounded;
    }

    static float[] toFloats(double[] values) {
        float[] rounded = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            rounded[i] = (float) values[i];
            if (Float.isInfinite(rounded[i]) && Double.isFinite(values[i])) {
                throw overflow(values[i]).atIndex(i);
            }
        }
        return rounded;
    }

    private static Mismatch overflow(Number value) {
        return new Mismatch(Mismatch.excerpt(value) + " is too large for a float. Declare a double");
    }

    private static Number same(BigDecimal exact, Number converted) {
        if (exactly(converted).compareTo(exact) != 0) {
            throw new ArithmeticException();
        }
        return converted;
    }

    private static void number(Class<?> type, Function<BigDecimal, Object> converter) {
        from(type, Number.class, value -> {
            BigDecimal exact = exactly(value);
            if (Math.abs((long) exact.scale()) > MAX_DIGITS) {
                throw new ArithmeticException();
            }
            return converter.apply(exact);
        });
    }

    private static void moment(Class<?> type, Function<ZonedDateTime, Object> converter) {
        CONVERTERS.put(
                type,
                value -> value instanceof OffsetDateTime || value instanceof ZonedDateTime
                        ? converter.apply(ZonedDateTime.from((Temporal) value))
                        : null);
    }

    private static <S> void from(Class<?> type, Class<S> source, Function<S, @Nullable Object> converter) {
        CONVERTERS.put(type, value -> source.isInstance(value) ? converter.apply(source.cast(value)) : null);
    }
}
