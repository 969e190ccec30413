package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls into libraries that the user's classes bring, and that we therefore cannot link against. */
final class ReflectiveCalls {
    private final Map<List<Object>, Method> methods = new HashMap<>();

    /** For a call that is made once. */
    static Object get(Object target, String name) {
        return new ReflectiveCalls().value(target, name);
    }

    /** The nearest ancestor or interface whose name ends so, since the library may have been relocated. */
    static @Nullable Class<?> ancestor(@Nullable Class<?> type, String suffix) {
        if (type == null || type.getName().endsWith(suffix)) {
            return type;
        }
        return Stream.concat(Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                .<@Nullable Class<?>>map(parent -> ancestor(parent, suffix))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** A class of the same library, by its name from the package of this one. */
    static Class<?> sibling(Class<?> type, String name) {
        try {
            return Class.forName(type.getPackageName() + "." + name, true, type.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new Mismatch("this version of " + type.getPackageName() + " is not supported: " + e);
        }
    }

    static Object create(Class<?> type, Object... arguments) {
        try {
            for (Constructor<?> constructor : type.getConstructors()) {
                if (accepts(constructor.getParameterTypes(), arguments)) {
                    return constructor.newInstance(arguments);
                }
            }
            throw new NoSuchMethodException();
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy("the constructor of " + type.getSimpleName(), e);
        }
    }

    /** With a class as the target, the method is a static one of that class. */
    @Nullable
    Object call(Object target, String name, @Nullable Object... arguments) {
        Class<?> type = target instanceof Class<?> owner ? owner : target.getClass();
        List<Object> key = new ArrayList<>(List.of(type, name));
        for (Object argument : arguments) {
            key.add(argument == null ? Void.class : argument.getClass());
        }
        try {
            return methods.computeIfAbsent(key, any -> find(type, name, arguments))
                    .invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy(type.getSimpleName() + "." + name, e);
        }
    }

    Object value(Object target, String name, @Nullable Object... arguments) {
        return requireNonNull(call(target, name, arguments));
    }

    boolean is(Object target, String name, @Nullable Object... arguments) {
        return (Boolean) value(target, name, arguments);
    }

    String text(Object target, String name) {
        return value(target, name).toString();
    }

    List<?> list(Object target, String name) {
        return (List<?>) value(target, name);
    }

    private static Method find(Class<?> type, String name, @Nullable Object[] arguments) {
        return Arrays.stream(type.getMethods())
                .filter(method -> method.getName().equals(name) && accepts(method.getParameterTypes(), arguments))
                .filter(Method::trySetAccessible)
                .findFirst()
                .orElseThrow(() ->
                        new Mismatch("this version of " + type.getName() + " is not supported: it lacks " + name));
    }

    private static boolean accepts(Class<?>[] parameters, @Nullable Object[] arguments) {
        return parameters.length == arguments.length
                && IntStream.range(0, parameters.length)
                        .allMatch(i -> arguments[i] == null
                                ? !parameters[i].isPrimitive()
                                : Scalars.boxed(parameters[i]).isInstance(arguments[i]));
    }
}
