package io.jetsnake.internal.project;

import io.jetsnake.internal.spec.Format1;
import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Format 1: becomes a file's stored form. */
record Source(
        String name,
        List<?> location,
        @Nullable String sha256,
        @Nullable String attachment) implements Serializable {
    @Serial
    private Object readResolve() {
        return Format1.file(name, location, sha256, attachment);
    }
}
