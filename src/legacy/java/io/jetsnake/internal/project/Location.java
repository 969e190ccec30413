package io.jetsnake.internal.project;

import java.io.Serial;
import java.io.Serializable;
import java.util.List;

/** Format 1: becomes a list of its kind and its path. */
record Location(Kind kind, String path) implements Serializable {
    enum Kind {
        PATH,
        CLASSPATH,
        LOCAL,
        HTTP
    }

    @Serial
    private Object readResolve() {
        return List.of(kind.name(), path);
    }
}
