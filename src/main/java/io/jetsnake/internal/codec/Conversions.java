package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.Arguments;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a stage's values cross, where the user has a say.
 *
 * @param lenient whether a result may omit nullable fields, and carry unknown ones
 */
public record Conversions(List<Converter> converters, boolean lenient) {
    public static final Conversions DEFAULT = new Conversions(List.of(), false);

    /**
     * Has a class cross as another.
     *
     * @param fromPython null for a class that only goes to Python
     */
    public record Converter(
            Class<?> type,
            Class<?> form,
            FunctionEx<Object, ?> toPython,
            @Nullable FunctionEx<Object, ?> fromPython) {
        private static final List<Class<?>> FIXED = List.of(
                String.class,
                Boolean.class,
                Byte.class,
                Short.class,
                Integer.class,
                Long.class,
                Float.class,
                Double.class);

        public Converter {
            requireNonNull(toPython, "toPython must not be null");
            Arguments.require(
                    !type.isAssignableFrom(form), "A converter's form must not be a " + type.getName() + " itself");
            Arguments.require(
                    !type.isPrimitive() && !FIXED.contains(type), type.getName() + " always crosses as it is");
        }

        @Nullable
        Object write(Object value) {
            Object plain = apply(toPython, value);
            if (plain == null && fromPython != null) {
                throw new Mismatch(
                        "the converter for " + type.getName()
                                + " made null of a value, which would come back as null. Use a form that tells them apart, such as a List");
            }
            return plain;
        }

        /** A form with as many type parameters as the declared class takes over its arguments. */
        JavaType formOf(JavaType declared) {
            return !declared.arguments().isEmpty()
                            && form.getTypeParameters().length
                                    == declared.arguments().size()
                    ? new JavaType(form, declared.arguments())
                    : JavaType.of(form);
        }

        @Nullable
        Object read(Object plain) {
            if (fromPython == null) {
                throw new Mismatch("the converter for " + type.getName()
                        + " works only towards Python. Give addConverter a function for the way back");
            }
            return apply(fromPython, plain);
        }

        private @Nullable Object apply(FunctionEx<Object, ?> function, Object value) {
            try {
                return function.applyEx(value);
            } catch (Exception e) {
                throw new Mismatch("the converter for " + type.getName() + " threw " + e);
            }
        }
    }

    public Conversions {
        converters = List.copyOf(converters);
    }

    /** The one for the class itself, or else for the nearest of its ancestors. Among equals, the last one added. */
    @Nullable
    Converter converterFor(Class<?> type) {
        Converter best = null;
        for (Converter each : converters) {
            if (each.type.isAssignableFrom(type) && (best == null || best.type.isAssignableFrom(each.type))) {
                best = each;
            }
        }
        return best;
    }
}
