package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a record or a bean: those that are stored, in the order of their fields, and then the computed ones.
 *
 * @param hidden the fields that no property stands for
 */
record ClassModel(Class<?> type, List<Property> properties, List<Field> hidden) {
    private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu}.*|\\p{Ll}\\p{Lu}.*)");
    private static final String REMEDY = "or say how the class crosses with addConverter";

    static ClassModel of(Class<?> type) {
        // The JDK's own classes have getters too, but what those return is rarely what the value means.
        ClassModel model = isJdk(type) ? null : type.isRecord() ? ofRecord(type) : ofBean(type);
        if (model == null || (model.properties.isEmpty() && !type.isRecord())) {
            throw new Mismatch(type.getName() + " has no Python counterpart. Use a record, a bean or a map, " + REMEDY);
        }
        for (Property property : model.properties) {
            property.reader().trySetAccessible();
            if (property.setter() != null) {
                property.setter().trySetAccessible();
            }
        }
        return model;
    }

    /** Throws if a subclass of one of the JDK's collections has added a property, which a list or a dict would lose. */
    static void checkOnlyElements(Class<?> collection) {
        Class<?> base = collection;
        while (!isJdk(base)) {
            base = base.getSuperclass();
        }
        if (base == collection || base == Object.class || Modifier.isAbstract(base.getModifiers())) {
            return;
        }
        for (Property property : ofBean(collection).properties) {
            if (property.field() != null && !isJdk(property.field().getDeclaringClass())) {
                throw new Mismatch(collection.getName() + " has this besides its elements, and it would be lost. Put "
                                + "the elements into a field of a record, " + REMEDY)
                        .inField(property.name());
            }
        }
    }

    /** For reading. Throws unless that gets all that the class stores. */
    Fields fields(JavaType declared) {
        if (!hidden.isEmpty()) {
            throw unreadable(hidden.get(0));
        }
        List<String> names = properties.stream().map(Property::name).toList();
        List<JavaType> types = properties.stream()
                .map(property -> declared.resolve(property.type()))
                .toList();
        List<Property> guessed =
                properties.stream().filter(ClassModel::isGuessed).toList();
        return new Fields(names, types, new Fields.Reader() {
            @Override
            public @Nullable Object get(Object record, int index) {
                if (index == 0 && !guessed.isEmpty()) {
                    checkGuesses(guessed, record);
                }
                return properties.get(index).get(record);
            }

            @Override
            public Property.@Nullable Bits bitsOf(int index) {
                return guessed.isEmpty() ? properties.get(index).bits() : null;
            }
        });
    }

    /** Whether only its type has paired it with its field. */
    private static boolean isGuessed(Property property) {
        Field field = property.field();
        return field != null
                && !plainName(field.getName()).equals(plainName(property.name()))
                && field.trySetAccessible();
    }

    private void checkGuesses(List<Property> guessed, Object record) {
        for (Property property : guessed) {
            Field field = requireNonNull(property.field());
            Object stored = new Property(field.getName(), field.getGenericType(), field, null, field).get(record);
            if (stored != null && guessed.stream().noneMatch(each -> Assembler.isSame(each.get(record), stored))) {
                throw unreadable(field);
            }
        }
    }

    private Mismatch unreadable(Field field) {
        return new Mismatch(type.getName() + " stores it but has no public getter for it, so it would be lost. "
                        + "Add one, make the field transient if it is no data, " + REMEDY)
                .inField(field.getName());
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getName().matches("javax?\\..*");
    }

    private static ClassModel ofRecord(Class<?> type) {
        Map<String, Field> fields =
                instanceFields(type).stream().collect(Collectors.toMap(Field::getName, field -> field));
        List<Property> components = Arrays.stream(type.getRecordComponents())
                .map(part -> new Property(
                        part.getName(), part.getGenericType(), part.getAccessor(), null, fields.get(part.getName())))
                .toList();
        return new ClassModel(type, components, List.of());
    }

    private static ClassModel ofBean(Class<?> type) {
        Map<String, Property> unplaced = getters(type);
        List<Field> fields = instanceFields(type);
        Map<Field, Property> placed = new HashMap<>();
        // An exact name comes first, so that the field isOpen does not take the property of the field open.
        List<BiPredicate<Field, Property>> matches = List.of(
                (field, property) -> property.name().equals(field.getName()),
                (field, property) -> plainName(field.getName()).equals(plainName(property.name())));
        for (BiPredicate<Field, Property> match : matches) {
            fields.forEach(field -> place(field, match, unplaced, placed));
        }
        for (Field field : fields) {
            Property direct = direct(type, field);
            if (direct != null && !placed.containsKey(field)) {
                placed.put(field, direct);
            } else if (direct != null
                    && direct.reader() instanceof Field
                    && !requireNonNull(placed.get(field)).name().equals(field.getName())) {
                unplaced.put(field.getName(), direct); // A public field whose getter has another name is there twice.
            }
        }
        // A getter with a setter stores its value somewhere, whatever the field is called.
        for (Field field : fields) {
            if (isData(field)) {
                place(
                        field,
                        (any, property) -> property.setter() != null
                                && property.field() == null
                                && property.writtenType().equals(any.getGenericType()),
                        unplaced,
                        placed);
            }
        }
        List<Property> properties = Stream.concat(
                        fields.stream().map(placed::get).filter(Objects::nonNull), unplaced.values().stream())
                .toList();
        if (properties.stream().map(Property::name).distinct().count() < properties.size()) {
            throw new Mismatch(type.getName() + " has two fields of one name. Rename one, " + REMEDY);
        }
        return new ClassModel(
                type,
                properties,
                fields.stream()
                        .filter(field -> isData(field) && !placed.containsKey(field))
                        .toList());
    }

    private static void place(
            Field field,
            BiPredicate<Field, Property> match,
            Map<String, Property> unplaced,
            Map<Field, Property> placed) {
        if (!placed.containsKey(field)) {
            unplaced.values().stream()
                    .filter(property -> match.test(field, property))
                    .findFirst()
                    .ifPresent(property -> {
                        unplaced.remove(property.name());
                        placed.put(field, property.storedIn(field));
                    });
        }
    }

    private static Map<String, Property> getters(Class<?> type) {
        Map<String, Property> found = new TreeMap<>();
        for (Method method : type.getMethods()) {
            Matcher getter = GETTER.matcher(method.getName());
            if (isAccessor(method) && getter.matches()) {
                String name = decapitalized(getter.group(1));
                Method setter =
                        setter(type, method.getReturnType(), "set" + getter.group(1), "setIs" + getter.group(1));
                if (!method.isBridge() || !found.containsKey(name)) {
                    found.put(name, new Property(name, method.getGenericReturnType(), method, setter, null));
                }
            }
        }
        return found;
    }

    /** The property under the field's own name: the field if it is public, or a fluent accessor. */
    private static @Nullable Property direct(Class<?> type, Field field) {
        String name = field.getName();
        if (Modifier.isPublic(field.getModifiers()) && !Modifier.isTransient(field.getModifiers())) {
            return new Property(
                    name, field.getGenericType(), field, Modifier.isFinal(field.getModifiers()) ? null : field, field);
        }
        return Arrays.stream(type.getMethods())
                .filter(method ->
                        isData(field) && isAccessor(method) && !method.getName().matches("hashCode|toString"))
                .filter(method -> plainName(method.getName()).equals(plainName(name)))
                .min(Comparator.comparing(Method::isBridge))
                .map(accessor -> new Property(
                        accessor.getName(),
                        accessor.getGenericReturnType(),
                        accessor,
                        Modifier.isFinal(field.getModifiers())
                                ? null
                                : setter(
                                        type,
                                        field.getType(),
                                        accessor.getName(),
                                        "set" + name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1)),
                        field))
                .orElse(null);
    }

    private static boolean isAccessor(Method method) {
        return method.getParameterCount() == 0
                && method.getReturnType() != void.class
                && method.getDeclaringClass() != Object.class
                && !Modifier.isStatic(method.getModifiers());
    }

    /** A class that serializes itself by hand marks its data as transient. */
    private static boolean isData(Field field) {
        return !Modifier.isTransient(field.getModifiers())
                || Arrays.stream(field.getDeclaringClass().getDeclaredMethods())
                        .anyMatch(method -> method.getName().equals("writeObject"));
    }

    /** Without what naming conventions add: {@code isFraud}, {@code mFraud}, {@code _fraud} and {@code Fraud} are one. */
    private static String plainName(String name) {
        return name.replaceFirst("^(is|m)(?=[\\p{Lu}_])", "")
                .replaceAll("_|\\$delegate$", "")
                .toLowerCase(Locale.ROOT);
    }

    /** By the JavaBeans rule, which leaves {@code getURL} as {@code URL}. */
    private static String decapitalized(String name) {
        boolean acronym = name.length() > 1 && Character.isUpperCase(name.charAt(1));
        return acronym ? name : Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    /** Those of the ancestors first. */
    private static List<Field> instanceFields(Class<?> type) {
        Stream<Field> inherited =
                type.getSuperclass() == null ? Stream.empty() : instanceFields(type.getSuperclass()).stream();
        return Stream.concat(inherited, Arrays.stream(type.getDeclaredFields()))
                .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
                .toList();
    }

    /** The one that takes this type, or else the only one. */
    private static @Nullable Method setter(Class<?> type, Class<?> parameter, String... names) {
        List<Method> all = Arrays.stream(type.getMethods())
                .filter(method -> method.getParameterCount() == 1 && !Modifier.isStatic(method.getModifiers()))
                .filter(method -> Arrays.asList(names).contains(method.getName()))
                .toList();
        return all.stream()
                .filter(method -> method.getParameterTypes()[0] == parameter)
                .findFirst()
                .orElse(all.size() == 1 && parameter == Optional.class ? all.get(0) : null);
    }
}
