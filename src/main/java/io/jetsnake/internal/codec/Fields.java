package io.jetsnake.internal.codec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The named parts of one kind of record: a class, or a schema.
 *
 * @param types as declared; {@code Object} where only the value can tell
 */
record Fields(List<String> names, List<JavaType> types, List<Boolean> nullable, Reader reader) {
    interface Reader {
        @Nullable
        Object get(Object record, int index);

        /** A quicker way to a field whose type is a primitive number, if there is one. */
        default Property.@Nullable Bits bitsOf(int index) {
            return null;
        }
    }

    /** Any that is no primitive may be null. */
    Fields(List<String> names, List<JavaType> types, Reader reader) {
        this(names, types, types.stream().map(type -> !type.raw().isPrimitive()).toList(), reader);
    }

    @Nullable
    Object get(Object record, int index) {
        return reader.get(record, index);
    }
}
