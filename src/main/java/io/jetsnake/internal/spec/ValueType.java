package io.jetsnake.internal.spec;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What kind of value a setting has, and how that is stored: as the JDK's own types, and the user's own objects.
 *
 * @param adder the config's method that adds one element, for a collection
 */
public record ValueType<T>(
        Kind kind,
        List<String> choices,
        @Nullable String adder,
        Function<T, Object> toStored,
        Function<Object, T> fromStored) {
    static final ValueType<Integer> COUNT = plain(Kind.COUNT, null);
    static final ValueType<Range> RANGE = new ValueType<>(
            Kind.RANGE, List.of(), null, range -> Arrays.asList(range.min(), range.max()), ValueType::range);
    static final ValueType<Long> SIZE = plain(Kind.SIZE, null);
    static final ValueType<Duration> TIME = plain(Kind.TIME, null);
    static final ValueType<Boolean> SWITCH = plain(Kind.SWITCH, null);
    static final ValueType<String> TEXT = plain(Kind.TEXT, null);
    static final ValueType<String> PATH = plain(Kind.PATH, null);
    static final ValueType<Map<String, byte[]>> PARAMETERS = plain(Kind.PARAMETERS, "setParameter");
    static final ValueType<Map<String, String>> VARIABLES = plain(Kind.VARIABLES, "setEnv");
    static final ValueType<Map<String, Class<?>>> KEY_TYPES = plain(Kind.KEY_TYPES, "addLookupMap");
    static final ValueType<FileSource> FILE = converted(ValueType::storedFile, ValueType::file);
    static final ValueType<List<FileSource>> FILES = FILE.list(Kind.FILES, "addFile");
    static final ValueType<List<FileSource>> PATHS = FILE.list(Kind.PATHS, "addPythonPath");
    static final ValueType<List<Conversions.Converter>> CONVERTERS =
            converted(ValueType::storedConverter, ValueType::converter).list(Kind.OBJECT, "addConverter");

    /** What the command line and Python need to know in order to take a value. */
    public enum Kind {
        COUNT,
        RANGE,
        SIZE,
        TIME,
        SWITCH,
        TEXT,
        PATH,
        CHOICE,
        PARAMETERS,
        VARIABLES,
        KEY_TYPES,
        FILES,
        PATHS,
        /** Only Java can give one. */
        OBJECT
    }

    static <E extends Enum<E>> ValueType<E> choice(Class<E> type) {
        List<String> names = Stream.of(type.getEnumConstants())
                .map(each -> each.name().toLowerCase(Locale.ROOT))
                .toList();
        return new ValueType<>(Kind.CHOICE, names, null, Enum::name, name -> Enum.valueOf(type, (String) name));
    }

    static <T> ValueType<T> object() {
        return plain(Kind.OBJECT, null);
    }

    @SuppressWarnings("unchecked")
    private static <T> ValueType<T> plain(Kind kind, @Nullable String adder) {
        return new ValueType<>(kind, List.of(), adder, value -> value, value -> (T) value);
    }

    private static <T> ValueType<T> converted(Function<T, Object> toStored, Function<Object, T> fromStored) {
        return new ValueType<>(Kind.OBJECT, List.of(), null, toStored, fromStored);
    }

    private ValueType<List<T>> list(Kind listKind, String listAdder) {
        return new ValueType<>(
                listKind,
                List.of(),
                listAdder,
                values -> new ArrayList<>(values.stream().map(toStored).toList()),
                values -> ((List<?>) values).stream().map(fromStored).toList());
    }

    private static Range range(Object stored) {
        List<?> ends = (List<?>) stored;
        return new Range(((Number) ends.get(0)).intValue(), ((Number) ends.get(1)).intValue());
    }

    private static Object storedFile(FileSource file) {
        return Arrays.asList(
                file.name(), file.location().kind().name(), file.location().path(), file.sha256(), file.attachment());
    }

    private static FileSource file(Object stored) {
        List<?> parts = (List<?>) stored;
        FileLocation location =
                new FileLocation(FileLocation.Kind.valueOf((String) parts.get(1)), (String) parts.get(2));
        return new FileSource((String) parts.get(0), location, (String) parts.get(3), (String) parts.get(4));
    }

    private static Object storedConverter(Conversions.Converter converter) {
        return Arrays.asList(converter.type(), converter.form(), converter.toPython(), converter.fromPython());
    }

    @SuppressWarnings("unchecked")
    private static Conversions.Converter converter(Object stored) {
        List<?> parts = (List<?>) stored;
        return new Conversions.Converter(
                (Class<?>) parts.get(0), (Class<?>) parts.get(1), (FunctionEx<Object, ?>) parts.get(2), (FunctionEx<
                                Object, ?>)
                        parts.get(3));
    }
}
