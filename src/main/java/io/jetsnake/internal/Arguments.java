package io.jetsnake.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** Checks on arguments, so that a mistake is reported where it is made. */
public final class Arguments {
    /** Long enough to mean "never", and short enough to count in nanoseconds. */
    private static final Duration FOREVER = Duration.ofDays(36_500);

    private Arguments() {}

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }

    public static String text(String value, String name) {
        String trimmed = requireNonNull(value, name + " must not be null").trim();
        if (trimmed.isEmpty()) {
            throw new IllegalArgumentException(name + " must not be blank");
        }
        return trimmed;
    }

    public static String absolutePath(String value, String name) {
        String path = text(value, name);
        require(path.startsWith("/"), name + " must be an absolute path, but is " + path);
        return path;
    }

    public static Duration notNegative(Duration value, String name) {
        require(!value.isNegative(), name + " must not be negative, but is " + value);
        return value;
    }

    public static long inRange(long value, long min, long max, String name) {
        if (value < min) {
            throw new IllegalArgumentException(name + " must be at least " + min + ", but is " + value);
        }
        if (value > max) {
            throw new IllegalArgumentException(name + " must be at most " + max + ", but is " + value);
        }
        return value;
    }

    public static int atLeast(int value, int min, String name) {
        return (int) inRange(value, min, Integer.MAX_VALUE, name);
    }

    public static Duration positive(Duration value, String name) {
        if (requireNonNull(value, name + " must not be null").isNegative() || value.isZero()) {
            throw new IllegalArgumentException(name + " must be positive, but is " + value);
        }
        return value.compareTo(FOREVER) > 0 ? FOREVER : value;
    }
}
