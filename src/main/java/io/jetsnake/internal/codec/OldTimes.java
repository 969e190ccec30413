package io.jetsnake.internal.codec;

import java.sql.Time;
import java.time.Instant;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Date;

/** {@code java.util.Date} and its {@code java.sql} subclasses, as the {@code java.time} values that they stand for. */
@SuppressWarnings("JavaUtilDate")
final class OldTimes {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private OldTimes() {}

    static Object toModern(Date value) {
        if (value instanceof java.sql.Date date) {
            return unchanged(date, java.sql.Date.valueOf(date.toLocalDate()), date.toLocalDate(), "toLocalDate");
        }
        if (value instanceof Time time) {
            LocalTime local = time.toLocalTime().withNano(Math.floorMod(time.getTime(), 1000) * NANOS_PER_MILLI);
            return unchanged(time, time(local), local, "toLocalTime");
        }
        return value.toInstant();
    }

    static Date date(Instant instant) {
        checkMillis(instant);
        return Date.from(instant);
    }

    static Time time(LocalTime local) {
        checkMillis(local);
        return new Time(Time.valueOf(local).getTime() + local.get(ChronoField.MILLI_OF_SECOND));
    }

    private static void checkMillis(TemporalAccessor value) {
        if (value.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI != 0) {
            throw new Mismatch(
                    "it has microseconds, and this type keeps only milliseconds. Round it, or declare a java.time type");
        }
    }

    /** Their constructors take any moment, though one is meant to be a midnight and the other a time in 1970. */
    private static Object unchanged(Date given, Date rebuilt, Object modern, String remedy) {
        if (given.getTime() != rebuilt.getTime()) {
            throw new Mismatch(
                    "this " + given.getClass().getName() + " holds the moment " + Instant.ofEpochMilli(given.getTime())
                            + ", which is more than " + modern + ". Send " + remedy + "(), or an Instant");
        }
        return modern;
    }
}
