package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.spec.Format1;
import io.jetsnake.internal.spec.StageSettings;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serial;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Format 1: becomes the stage of today. */
final class PythonMetaSupplier implements Serializable {
    @Serial
    private static final long serialVersionUID = 1L;

    private @Nullable Map<String, @Nullable Object> spec;
    private @Nullable Object plugin;

    /** By reflection, since every public name in the API's package is a promise to users. */
    @Serial
    private Object readResolve() throws ObjectStreamException {
        Map<String, @Nullable Object> fields = new HashMap<>(requireNonNull(spec));
        fields.put("plugin", plugin);
        try {
            Method vertex = Class.forName("io.jetsnake.StoredStage").getDeclaredMethod("vertex", StageSettings.class);
            vertex.setAccessible(true);
            return vertex.invoke(null, Format1.stage(fields));
        } catch (ReflectiveOperationException e) {
            throw (ObjectStreamException)
                    new InvalidObjectException("cannot read a stage of release 0.1.0").initCause(e);
        }
    }
}
