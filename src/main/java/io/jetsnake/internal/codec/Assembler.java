package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a record or a bean from a dict: with a constructor, setters and fields, and then checks that nothing is lost. */
final class Assembler {
    private final ClassModel model;
    private final List<Property> properties;
    private final List<JavaType> types;
    private final boolean lenient;
    private final Creator creator;

    /**
     * @param parameters the index of the property that each one takes
     * @param certain whether the class has named them; if not, they were told apart by type and order
     */
    private record Creator(Constructor<?> constructor, List<Integer> parameters, boolean certain) {}

    Assembler(JavaType type, boolean lenient) {
        this.model = ClassModel.of(type.raw());
        this.properties = model.properties();
        this.lenient = lenient;
        this.creator = chooseCreator();
        this.types = IntStream.range(0, properties.size())
                .mapToObj(index -> type.resolve(writtenType(index)))
                .toList();
        creator.constructor.trySetAccessible();
    }

    Object build(Map<?, ?> dict, Binder binder, int depth) {
        @Nullable Object[] values = new Object[properties.size()];
        boolean[] given = new boolean[values.length];
        int used = 0;
        for (int i = 0; i < values.length; i++) {
            String key = keyOf(properties.get(i), dict);
            given[i] = key != null;
            used += given[i] ? 1 : 0;
            try {
                values[i] = given[i] ? binder.bind(dict.get(key), types.get(i), depth) : omitted(i, dict);
            } catch (Mismatch e) {
                throw e.inField(properties.get(i).name());
            }
        }
        if (used < dict.size() && !lenient) {
            refuseUnknownKeys(dict);
        }
        Object made = create(values);
        if (!model.type().isRecord()) {
            complete(made, values, given);
        }
        return made;
    }

    /** Python may call a property by its field's name too. */
    private static @Nullable String keyOf(Property property, Map<?, ?> dict) {
        if (dict.containsKey(property.name())) {
            return property.name();
        }
        Field field = property.field();
        return field != null && dict.containsKey(field.getName()) ? field.getName() : null;
    }

    /** A property with a setter keeps its default. */
    private @Nullable Object omitted(int index, Map<?, ?> dict) {
        Class<?> raw = types.get(index).raw();
        if (creator.parameters.contains(index) && (!lenient || raw.isPrimitive())) {
            throw new Mismatch("it is missing; the dict has " + Mismatch.excerpt(dict.keySet())
                    + (raw.isPrimitive() ? "" : ". To take it for null, call setLenientResults"));
        }
        return raw == Optional.class ? Optional.empty() : null;
    }

    private void refuseUnknownKeys(Map<?, ?> dict) {
        List<@Nullable String> known = properties.stream()
                .<@Nullable String>map(property -> keyOf(property, dict))
                .toList();
        dict.forEach((key, value) -> {
            if ((key == null || !known.contains(key)) && value != TaggedValues.ABSENT) {
                throw new Mismatch(model.type().getSimpleName() + " has no such field, only "
                                + properties.stream().map(Property::name).toList()
                                + ". Declare a class that has it, or to drop it, call setLenientResults")
                        .inField(String.valueOf(key));
            }
        });
    }

    private Object create(@Nullable Object[] values) {
        @Nullable Object[] arguments = new Object[creator.parameters.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = values[creator.parameters.get(i)];
        }
        try {
            return creator.constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy("the constructor of " + model.type().getSimpleName(), e);
        }
    }

    private void complete(Object made, @Nullable Object[] values, boolean[] given) {
        int i = 0;
        try {
            for (; i < values.length; i++) {
                if (given[i] && !creator.parameters.contains(i)) {
                    properties.get(i).set(made, values[i]);
                }
            }
            for (i = 0; i < values.length; i++) {
                if (given[i] && isInDoubt(i) && !isSame(properties.get(i).get(made), values[i])) {
                    throw new Mismatch(
                            model.type().getSimpleName() + " does not give back the value that it was given, "
                                    + "so that would be lost. Give the class a setter, or a constructor with all its fields in "
                                    + "their order or compiled with -parameters, or say how it crosses with addConverter");
                }
            }
        } catch (Mismatch e) {
            throw e.inField(properties.get(i).name());
        }
    }

    /** A setter, or a parameter with a name, may do with its value what the class likes. A computed one has none. */
    private boolean isInDoubt(int index) {
        Property property = properties.get(index);
        if (creator.parameters.contains(index)) {
            return !creator.certain;
        }
        return property.setter() == null
                && (property.field() != null || !model.hidden().isEmpty());
    }

    static boolean isSame(@Nullable Object read, @Nullable Object given) {
        Object plain =
                read instanceof Optional<?> optional && !(given instanceof Optional) ? optional.orElse(null) : read;
        if (plain instanceof Collection<?> view && given instanceof Collection<?> elements && !plain.equals(given)) {
            return Arrays.equals(view.toArray(), elements.toArray()); // An unmodifiable view may be equal to nothing.
        }
        return Objects.deepEquals(plain, given);
    }

    private Type writtenType(int index) {
        int place = creator.parameters.indexOf(index);
        return place < 0
                ? properties.get(index).writtenType()
                : creator.constructor.getParameters()[place].getParameterizedType();
    }

    /** The constructor that takes most of what has no setter, and least of the rest. */
    private Creator chooseCreator() {
        return Arrays.stream(model.type().getDeclaredConstructors())
                .filter(constructor -> !constructor.isSynthetic()
                        && !Modifier.isAbstract(model.type().getModifiers()))
                .flatMap(constructor -> byName(constructor).or(() -> byType(constructor)).stream())
                .max(Comparator.<Creator>comparingLong(each -> each.parameters.stream()
                                .filter(index -> properties.get(index).setter() == null)
                                .count())
                        .thenComparing(each -> -each.parameters.size())
                        .thenComparing(Creator::certain))
                .orElseThrow(() -> new Mismatch(model.type().getName() + " cannot be built. Give it a constructor "
                        + "without arguments, or one with all its fields, or say how it crosses with addConverter"));
    }

    private Optional<Creator> byName(Constructor<?> constructor) {
        if (model.type().isRecord()) {
            List<Integer> all = IntStream.range(0, properties.size()).boxed().toList();
            boolean canonical = all.stream().map(this::rawOf).toList().equals(List.of(constructor.getParameterTypes()));
            return canonical ? Optional.of(new Creator(constructor, all, true)) : Optional.empty();
        }
        List<Integer> parameters = new ArrayList<>();
        for (int i = 0; i < constructor.getParameterCount(); i++) {
            String name = nameOf(constructor, i);
            parameters.add(IntStream.range(0, properties.size())
                    .filter(index -> keyOf(properties.get(index), Collections.singletonMap(name, "")) != null)
                    .findFirst()
                    .orElse(-1));
        }
        return parameters.contains(-1) ? Optional.empty() : Optional.of(new Creator(constructor, parameters, true));
    }

    /** For a constructor that takes all stored properties, or all those without a setter, as Lombok's do. */
    private Optional<Creator> byType(Constructor<?> constructor) {
        List<Integer> left = new ArrayList<>(IntStream.range(0, properties.size())
                .filter(index -> properties.get(index).field() != null)
                .boxed()
                .toList());
        if (left.size() != constructor.getParameterCount()) {
            left.removeIf(index -> !Modifier.isFinal(
                    requireNonNull(properties.get(index).field()).getModifiers()));
        }
        List<Integer> parameters = new ArrayList<>();
        for (Class<?> type : constructor.getParameterTypes()) {
            Integer match = left.stream()
                    .filter(index -> rawOf(index) == type)
                    .findFirst()
                    .orElse(-1);
            left.remove(match);
            parameters.add(match);
        }
        return parameters.contains(-1) ? Optional.empty() : Optional.of(new Creator(constructor, parameters, false));
    }

    private Class<?> rawOf(int index) {
        return requireNonNull(properties.get(index).field()).getType();
    }

    /** As javac, the JavaBeans annotation or Jackson's has kept it. */
    private static @Nullable String nameOf(Constructor<?> constructor, int index) {
        Parameter parameter = constructor.getParameters()[index];
        if (parameter.isNamePresent()) {
            return parameter.getName();
        }
        if (valueOf(constructor.getAnnotations(), "ConstructorProperties") instanceof String[] names
                && index < names.length) {
            return names[index];
        }
        return valueOf(parameter.getAnnotations(), "JsonProperty") instanceof String name ? name : null;
    }

    private static @Nullable Object valueOf(Annotation[] annotations, String name) {
        return Arrays.stream(annotations)
                .filter(annotation ->
                        annotation.annotationType().getSimpleName().equals(name))
                .findFirst()
                .map(annotation -> ReflectiveCalls.get(annotation, "value"))
                .orElse(null);
    }
}
