package io.jetsnake.internal.hazelcast;

import java.lang.reflect.Field;

/** Reaches private fields of Hazelcast's classes. */
final class Reflection {
    private Reflection() {}

    static Object get(Object owner, Class<?> declarer, String name) {
        try {
            return field(declarer, name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    static void set(Object owner, Class<?> declarer, String name, Object value) {
        try {
            field(declarer, name).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static Field field(Class<?> declarer, String name) throws NoSuchFieldException {
        Field field = declarer.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("this release of Hazelcast is not supported", cause);
    }
}
