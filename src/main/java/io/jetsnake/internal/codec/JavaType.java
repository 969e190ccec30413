package io.jetsnake.internal.codec;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A class with its type arguments worked out. An array's one argument is its element type. */
record JavaType(Class<?> raw, List<JavaType> arguments) {
    static final JavaType OBJECT = new JavaType(Object.class, List.of());

    static JavaType of(Class<?> type) {
        return new JavaType(type, type.isArray() ? List.of(of(type.getComponentType())) : List.of());
    }

    /** By the name that Avro or Protobuf has for a kind of scalar. */
    static JavaType ofKind(String kind) {
        return switch (kind) {
            case "BOOLEAN" -> of(boolean.class);
            case "INT" -> of(int.class);
            case "LONG" -> of(long.class);
            case "FLOAT" -> of(float.class);
            case "DOUBLE" -> of(double.class);
            case "STRING" -> of(String.class);
            case "BYTES", "FIXED", "BYTE_STRING" -> of(byte[].class);
            default -> OBJECT;
        };
    }

    JavaType argument(int index) {
        return index < arguments.size() ? arguments.get(index) : OBJECT;
    }

    /** A type as it is declared within this one. A variable that nothing binds stands for its bound. */
    JavaType resolve(Type type) {
        if (type instanceof ParameterizedType generic) {
            return new JavaType(
                    (Class<?>) generic.getRawType(),
                    Arrays.stream(generic.getActualTypeArguments())
                            .map(this::resolve)
                            .toList());
        }
        if (type instanceof GenericArrayType array) {
            JavaType element = resolve(array.getGenericComponentType());
            return new JavaType(element.raw.arrayType(), List.of(element));
        }
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0]);
        }
        return type instanceof TypeVariable<?> variable ? valueOf(variable) : of((Class<?>) type);
    }

    /** Written out, because the JDK's generated one would keep the job's class loader in a cache of its own. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JavaType that && raw == that.raw && arguments.equals(that.arguments);
    }

    @Override
    public int hashCode() {
        return raw.hashCode() * 31 + arguments.hashCode();
    }

    private JavaType valueOf(TypeVariable<?> variable) {
        int index = Arrays.asList(raw.getTypeParameters()).indexOf(variable);
        if (index >= 0 && index < arguments.size()) {
            return arguments.get(index);
        }
        if (index < 0 && raw.getGenericSuperclass() != null) {
            return resolve(raw.getGenericSuperclass()).valueOf(variable);
        }
        Type bound = variable.getBounds()[0];
        return bound instanceof ParameterizedType generic ? of((Class<?>) generic.getRawType()) : resolve(bound);
    }
}
