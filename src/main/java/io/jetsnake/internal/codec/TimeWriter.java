package io.jetsnake.internal.codec;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** Writes {@code java.time} values as Python's {@code datetime} has them, and refuses what that would change. */
final class TimeWriter {
    private static final long MAX_DAYS = 999_999_999;
    private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");

    private TimeWriter() {}

    /** For any value of a class in {@code java.time}. Those that Python has no type for go as their ISO text. */
    static void write(Object value, PickleWriter out) {
        if (value instanceof Instant instant) {
            if (instant.isBefore(FIRST) || instant.isAfter(LAST)) {
                throw outOfRange(instant);
            }
            dateTime(LocalDateTime.ofInstant(instant, ZoneOffset.UTC), ZoneOffset.UTC, out);
        } else if (value instanceof LocalDateTime local) {
            dateTime(local, null, out);
        } else if (value instanceof OffsetDateTime offset) {
            dateTime(offset.toLocalDateTime(), offset.getOffset(), out);
        } else if (value instanceof ZonedDateTime zoned) {
            zoned(zoned, out);
        } else if (value instanceof LocalDate date) {
            out.beginCall("date");
            dateParts(date, out);
            out.endCall();
        } else if (value instanceof LocalTime time) {
            begin("time", time.get(ChronoField.NANO_OF_SECOND), out);
            endWithTime(time, null, out);
        } else if (value instanceof OffsetTime time) {
            begin("time", time.get(ChronoField.NANO_OF_SECOND), out);
            endWithTime(time.toLocalTime(), time.getOffset(), out);
        } else if (value instanceof Duration duration) {
            duration(duration, out);
        } else {
            out.string(value.toString());
        }
    }

    private static void zoned(ZonedDateTime value, PickleWriter out) {
        if (value.getZone() instanceof ZoneOffset) {
            dateTime(value.toLocalDateTime(), value.getOffset(), out);
            return;
        }
        out.beginCall("zoned");
        dateTime(value.toLocalDateTime(), value.getOffset(), out);
        out.string(value.getZone().getId());
        out.endCall();
    }

    private static void duration(Duration value, PickleWriter out) {
        if (Math.abs(value.toDays()) >= MAX_DAYS) {
            throw new Mismatch(value + " is longer than Python's timedelta can be");
        }
        begin("timedelta", value.getNano(), out);
        out.integer(0);
        out.integer(value.getSeconds());
        out.integer(value.getNano() / 1000);
        out.endCall();
    }

    private static void dateTime(LocalDateTime value, @Nullable ZoneOffset offset, PickleWriter out) {
        begin("datetime", value.get(ChronoField.NANO_OF_SECOND), out);
        dateParts(value.toLocalDate(), out);
        endWithTime(value.toLocalTime(), offset, out);
    }

    private static void dateParts(LocalDate date, PickleWriter out) {
        if (date.getYear() < 1 || date.getYear() > 9999) {
            throw outOfRange(date);
        }
        out.integer(date.getYear());
        out.integer(date.getMonthValue());
        out.integer(date.getDayOfMonth());
    }

    private static void endWithTime(LocalTime time, @Nullable ZoneOffset offset, PickleWriter out) {
        out.integer(time.getHour());
        out.integer(time.getMinute());
        out.integer(time.getSecond());
        out.integer(time.get(ChronoField.NANO_OF_SECOND) / 1000);
        if (offset != null) {
            out.beginCall("offset");
            out.integer(offset.getTotalSeconds());
            out.endCall();
        }
        out.endCall();
    }

    /** Python's own types end at microseconds, so a finer value is of a subclass that takes the rest first. */
    private static void begin(String type, int nanos, PickleWriter out) {
        out.beginCall(nanos % 1000 == 0 ? type : "nano_" + type);
        if (nanos % 1000 != 0) {
            out.integer(nanos % 1000);
        }
    }

    private static Mismatch outOfRange(Object value) {
        return new Mismatch(value + " is outside the years 1 to 9999, which Python has");
    }
}
