package io.jetsnake.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One named part of a record or a bean.
 *
 * @param reader a method or a public field
 * @param setter a method or a public field; null if the class offers none
 * @param field where it is stored; null if it is computed
 */
record Property(
        String name,
        Type type,
        AccessibleObject reader,
        @Nullable AccessibleObject setter,
        @Nullable Field field) {
    /** Reads a number without boxing it: an integer as a long, and a float as the bits of a double. */
    record Bits(MethodHandle handle, boolean isFloating) {
        @SuppressWarnings("checkstyle:IllegalCatch") // A handle passes on whatever the getter throws.
        long of(Object owner) {
            try {
                return isFloating
                        ? Double.doubleToRawLongBits((double) handle.invokeExact(owner))
                        : (long) handle.invokeExact(owner);
            } catch (Throwable e) {
                throw Mismatch.thrownBy("reading it", new InvocationTargetException(e));
            }
        }
    }

    /** Null unless its type is a primitive number. */
    @Nullable
    Bits bits() {
        boolean isFloating = type == double.class || type == float.class;
        if (!isFloating
                && !List.<Type>of(long.class, int.class, short.class, byte.class)
                        .contains(type)) {
            return null;
        }
        try {
            MethodHandle getter = reader instanceof Method method
                    ? MethodHandles.lookup().unreflect(method)
                    : MethodHandles.lookup().unreflectGetter((Field) reader);
            return new Bits(
                    getter.asType(MethodType.methodType(isFloating ? double.class : long.class, Object.class)),
                    isFloating);
        } catch (IllegalAccessException e) {
            return null; // The other way says why.
        }
    }

    /** What a value has to be in order to be set. A getter may wrap it, as in an {@code Optional}. */
    Type writtenType() {
        if (setter instanceof Method method) {
            return method.getGenericParameterTypes()[0];
        }
        return field == null || Modifier.isFinal(field.getModifiers()) ? type : field.getGenericType();
    }

    Property storedIn(Field other) {
        return new Property(name, type, reader, setter, other);
    }

    @Nullable
    Object get(Object owner) {
        try {
            return reader instanceof Method getter ? getter.invoke(owner) : ((Field) reader).get(owner);
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy("reading it", e);
        }
    }

    /** Does nothing for one that is computed, or that only a constructor can set. */
    void set(Object owner, @Nullable Object value) {
        try {
            if (setter instanceof Method method) {
                method.invoke(owner, value);
            } else if (field != null && !Modifier.isFinal(field.getModifiers()) && field.trySetAccessible()) {
                field.set(owner, value);
            }
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy("its setter", e);
        }
    }
}
