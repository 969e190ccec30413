package io.jetsnake.internal.codec;

import com.hazelcast.function.FunctionEx;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a stage's values cross, where the user has a say. It is stored with the job.
 *
 * @param lenient whether a result may omit nullable fields, and carry unknown ones
 */
public record Conversions(List<Converter> converters, boolean lenient) implements Serializable {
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
            @Nullable FunctionEx<Object, ?> fromPython) implements Serializable {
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

    public Conversions with(Converter converter) {
        return new Conversions(
                Stream.concat(converters.stream(), Stream.of(converter)).toList(), lenient);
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
