package io.jetsnake.internal.wire;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The properties of a record or a bean, in the order of their declaration. */
record Shape(
        Class<?> type, List<Property> properties, @Nullable Constructor<?> constructor) {
    private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu}.*)");

    /** Reader and writer are methods or a public field. A record's component has no writer. */
    record Property(
            String name,
            Type type,
            AccessibleObject reader,
            @Nullable AccessibleObject writer) {
        @Nullable
        Object get(Object owner) {
            try {
                return reader instanceof Method getter ? getter.invoke(owner) : ((Field) reader).get(owner);
            } catch (ReflectiveOperationException e) {
                throw failed("reading it", e);
            }
        }

        void set(Object owner, @Nullable Object value) {
            try {
                if (writer instanceof Method setter) {
                    setter.invoke(owner, value);
                } else if (writer instanceof Field field) {
                    field.set(owner, value);
                }
            } catch (ReflectiveOperationException e) {
                throw failed("its setter", e);
            }
        }
    }

    static Shape of(Class<?> type) {
        // The JDK's own classes have getters too, but what those return is rarely what the value means.
        boolean ours = type.getClassLoader() != null && !type.getName().matches("javax?\\..*");
        List<Property> properties = !ours ? List.of() : type.isRecord() ? components(type) : beanProperties(type);
        if (properties.isEmpty() && !(ours && type.isRecord())) {
            throw new Mismatch(type.getName() + " has no Python counterpart. Use a record, a bean or a map");
        }
        for (Property property : properties) {
            property.reader.trySetAccessible();
            if (property.writer != null) {
                property.writer.trySetAccessible();
            }
        }
        return new Shape(type, properties, constructorOf(type));
    }

    /** A record takes its components; a bean takes nothing. */
    Object create(@Nullable Object... arguments) {
        if (constructor == null) {
            throw new Mismatch(type.getName() + " is no record, and has no constructor without arguments");
        }
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw failed("the constructor of " + type.getSimpleName(), e);
        }
    }

    /** Whether the property is state of its own, rather than computed from other properties. */
    boolean isStored(Property property) {
        return declaredFields(type).contains(property.name);
    }

    private static Mismatch failed(String action, ReflectiveOperationException e) {
        return new Mismatch(action + " threw " + (e instanceof InvocationTargetException ? e.getCause() : e));
    }

    private static List<Property> components(Class<?> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(part -> new Property(part.getName(), part.getGenericType(), part.getAccessor(), null))
                .toList();
    }

    private static List<Property> beanProperties(Class<?> type) {
        Map<String, Property> found = new TreeMap<>();
        for (Field field : type.getFields()) {
            if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                Field writer = Modifier.isFinal(field.getModifiers()) ? null : field;
                found.put(field.getName(), new Property(field.getName(), field.getGenericType(), field, writer));
            }
        }
        for (Method method : type.getMethods()) {
            Matcher getter = GETTER.matcher(method.getName());
            if (isAccessor(method) && getter.matches()) {
                String name = decapitalized(getter.group(1));
                Method setter = setter(type, "set" + getter.group(1), method.getReturnType());
                if (!method.isBridge() || !found.containsKey(name)) {
                    found.put(name, new Property(name, method.getGenericReturnType(), method, setter));
                }
            }
        }
        List<String> declared = declaredFields(type);
        return found.values().stream()
                .sorted(Comparator.comparing(property -> declared.indexOf(property.name) & Integer.MAX_VALUE))
                .toList();
    }

    private static boolean isAccessor(Method method) {
        return method.getParameterCount() == 0
                && method.getReturnType() != void.class
                && method.getDeclaringClass() != Object.class
                && !Modifier.isStatic(method.getModifiers());
    }

    /** By the JavaBeans rule, which leaves {@code getURL} as {@code URL}. */
    private static String decapitalized(String name) {
        boolean acronym = name.length() > 1 && Character.isUpperCase(name.charAt(1));
        return acronym ? name : Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    private static List<String> declaredFields(Class<?> type) {
        Deque<Class<?>> lineage = new ArrayDeque<>();
        for (Class<?> ancestor = type; ancestor != null; ancestor = ancestor.getSuperclass()) {
            lineage.addFirst(ancestor);
        }
        List<String> names = new ArrayList<>();
        lineage.forEach(
                ancestor -> Arrays.stream(ancestor.getDeclaredFields()).forEach(field -> names.add(field.getName())));
        return names;
    }

    private static @Nullable Method setter(Class<?> type, String name, Class<?> parameter) {
        try {
            return type.getMethod(name, parameter);
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    private static @Nullable Constructor<?> constructorOf(Class<?> type) {
        Class<?>[] parameters = type.isRecord()
                ? Arrays.stream(type.getRecordComponents())
                        .map(RecordComponent::getType)
                        .toArray(Class<?>[]::new)
                : new Class<?>[0];
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(parameters);
            constructor.trySetAccessible();
            return constructor;
        } catch (NoSuchMethodException e) {
            return null;
        }
    }
}
