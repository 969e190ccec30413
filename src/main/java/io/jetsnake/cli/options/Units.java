package io.jetsnake.cli.options;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Times and sizes as people write them. */
public final class Units {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,12}(?:\\.\\d+)?) ?([a-z]*)");

    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

    private Units() {}

    /** Its two ends. One number is both. */
    static List<Integer> range(String text) {
        Matcher ends = RANGE.matcher(text);
        if (!ends.matches()) {
            throw new TypeConversionException("'" + text + "' is not a range such as 1-8, or a number");
        }
        return List.of(Integer.valueOf(ends.group(1)), Integer.valueOf(ends.group(ends.group(2) == null ? 1 : 2)));
    }

    public static Duration duration(String text) {
        Map<String, Long> nanos =
                Map.of("ms", 1_000_000L, "s", 1_000_000_000L, "m", 60_000_000_000L, "h", 3_600_000_000_000L);
        return Duration.ofNanos(parse(text.toLowerCase(Locale.ROOT), nanos, "a time such as 500ms, 30s, 5m or 1h"));
    }

    /** As {@link Size} reads it. */
    public static String ofSize(long bytes) {
        int power = Math.min(3, Long.numberOfTrailingZeros(bytes) / 10);
        return (bytes >> (10 * power)) + List.of("", "k", "m", "g").get(power);
    }

    public static String megabytes(long bytes) {
        return String.format(Locale.ROOT, "%,.0f MiB", bytes / (double) (1 << 20));
    }

    private static long parse(String text, Map<String, Long> units, String expected) {
        Matcher amount = AMOUNT.matcher(text);
        Long unit = amount.matches() ? units.get(amount.group(2)) : null;
        if (unit == null) {
            throw new TypeConversionException("'" + text + "' is not " + expected);
        }
        return new BigDecimal(amount.group(1))
                .multiply(BigDecimal.valueOf(unit))
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
    }

    /** In bytes, from powers of 1,024. */
    public static final class Size implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            Map<String, Long> bytes = Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30);
            return parse(
                    text.toLowerCase(Locale.ROOT).replaceFirst("i?b$", ""), bytes, "a size such as 64k, 512m or 2g");
        }
    }

    /** From a percentage, or a fraction. */
    public static final class Share implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            double share = text.matches("\\d*\\.?\\d+%?")
                    ? Double.parseDouble(text.replace("%", "")) / (text.endsWith("%") ? 100 : 1)
                    : 0;
            if (share <= 0 || share > 1 || text.equals("1")) { // That may be meant as one percent.
                throw new TypeConversionException("'" + text + "' is not a share such as 10% or 0.1");
            }
            return share;
        }
    }
}
