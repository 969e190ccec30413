package io.jetsnake.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import javax.tools.ToolProvider;

/** A compiled class with random fields, in one of the styles in which people write data classes. */
public record GeneratedClass(Class<?> type, List<Part> parts) {
    public enum Style {
        RECORD,
        SETTERS,
        CONSTRUCTOR,
        FLUENT,
        PUBLIC_FIELDS
    }

    public record Part(String name, String type) {}

    private static final List<String> NAMES =
            List.of("pH", "zeta", "alpha", "url", "x1", "value", "index", "userId", "b");
    private static final Map<String, Function<Random, Object>> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry("boolean", Random::nextBoolean),
            Map.entry("int", Random::nextInt),
            Map.entry("float", Random::nextFloat),
            Map.entry("double", random -> random.nextInt(9) == 0 ? Double.NaN : random.nextGaussian()),
            Map.entry("Boolean", Random::nextBoolean),
            Map.entry("Long", Random::nextLong),
            Map.entry("Float", Random::nextFloat),
            Map.entry("Double", random -> random.nextInt(9) == 0 ? Double.NaN : random.nextGaussian()),
            Map.entry("String", random -> List.of("", "nan", "None", "é\n").get(random.nextInt(4))),
            Map.entry("java.math.BigDecimal", random -> BigDecimal.valueOf(random.nextInt(), random.nextInt(3))),
            Map.entry("java.time.LocalDate", random -> LocalDate.ofEpochDay(random.nextInt(99_999))),
            Map.entry("java.time.Instant", GeneratedClass::instant),
            Map.entry(
                    "java.time.ZonedDateTime",
                    random -> instant(random).atZone(ZoneId.of(random.nextBoolean() ? "Asia/Tokyo" : "Europe/Oslo"))),
            Map.entry("java.time.Duration", random -> Duration.ofNanos(random.nextLong() >> 8)),
            Map.entry("java.util.UUID", random -> new UUID(random.nextLong(), random.nextLong())),
            Map.entry(
                    "java.util.List<Long>",
                    random -> random.longs(random.nextInt(3)).boxed().toList()),
            Map.entry("java.util.Map<String, Integer>", random -> Map.of("k" + random.nextInt(3), random.nextInt()))));

    /** One of each style. The caller closes their class loader. */
    public static List<GeneratedClass> compile(Path directory, Random random) throws Exception {
        Map<Style, List<Part>> all = new TreeMap<>();
        List<String> files = new ArrayList<>();
        for (Style style : Style.values()) {
            List<String> names = new ArrayList<>(NAMES);
            List<String> types = List.copyOf(VALUES.keySet());
            Collections.shuffle(names, random);
            all.put(
                    style,
                    names.stream()
                            .map(name -> new Part(name, types.get(random.nextInt(types.size()))))
                            .toList());
            files.add(Files.writeString(directory.resolve(style + ".java"), source(style, all.get(style)))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, files.toArray(String[]::new)))
                .isZero();
        ClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()});
        List<GeneratedClass> classes = new ArrayList<>();
        for (Style style : Style.values()) {
            classes.add(new GeneratedClass(loader.loadClass(style.name()), all.get(style)));
        }
        return classes;
    }

    public Object randomInstance(Random random) throws ReflectiveOperationException {
        Object[] values = parts.stream()
                .map(part -> !part.type.matches("[a-z]+") && random.nextInt(4) == 0
                        ? null
                        : VALUES.get(part.type).apply(random))
                .toArray();
        return type.getMethod("of", Object[].class).invoke(null, (Object) values);
    }

    /** Read from the fields themselves. */
    public static List<Object> stateOf(Object instance) {
        List<Object> state = new ArrayList<>();
        for (Field field : instance.getClass().getDeclaredFields()) {
            field.setAccessible(true);
            try {
                state.add(field.get(instance));
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
        return state;
    }

    private static Instant instant(Random random) {
        return Instant.ofEpochSecond(random.nextInt(), random.nextBoolean() ? 0 : random.nextInt(1_000_000_000));
    }

    /** In the templates, %1$s is a field's name, %2$s its type, %3$s the name with a capital, and %4$d its place. */
    private static String source(Style style, List<Part> parts) {
        String parameters = each(parts, "%2$s %1$s", ", ");
        String constructor = "public " + style + "(" + parameters + ") {" + each(parts, "this.%1$s = %1$s;", "") + "}";
        String members = switch (style) {
            case RECORD -> "";
            case SETTERS ->
                each(
                        parts,
                        "private %2$s %1$s; public %2$s get%3$s() { return %1$s; } "
                                + "public void set%3$s(%2$s v) { %1$s = v; }",
                        "");
            case CONSTRUCTOR ->
                constructor + each(parts, "private final %2$s %1$s; public %2$s get%3$s() { return %1$s; }", "");
            case FLUENT ->
                constructor + each(parts, "private final %2$s %1$s; public %2$s %1$s() { return %1$s; }", "");
            case PUBLIC_FIELDS -> each(parts, "public %2$s %1$s;", "");
        };
        String factory = style == Style.SETTERS || style == Style.PUBLIC_FIELDS
                ? "var made = new " + style + "();" + each(parts, "made.%1$s = (%2$s) v[%4$d];", "") + "return made;"
                : "return new " + style + "(" + each(parts, "(%2$s) v[%4$d]", ", ") + ");";
        return "@SuppressWarnings(\"unchecked\") public "
                + (style == Style.RECORD ? "record RECORD(" + parameters + ")" : "class " + style)
                + " {" + members + " public static Object of(Object[] v) {" + factory + "} }";
    }

    private static String each(List<Part> parts, String template, String separator) {
        return parts.stream()
                .map(part -> template.formatted(
                        part.name,
                        part.type,
                        part.name.substring(0, 1).toUpperCase(Locale.ROOT) + part.name.substring(1),
                        parts.indexOf(part)))
                .collect(joining(separator));
    }
}
