package io.jetsnake.internal.jet;

import io.jetsnake.internal.codec.ItemFailure;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Makes the public result type of a stage with dead letters. It travels to the members with each execution. */
public interface ResultFactory extends Serializable {
    Object success(@Nullable Object input, Object value, @Nullable String version);

    Object failure(@Nullable Object input, ItemFailure failure, @Nullable String version);
}
