package io.jetsnake;

import com.hazelcast.jet.JetException;
import java.io.Serial;

/** One call of a {@link PythonService} has failed because of its item. The service goes on. */
public final class PythonCallException extends JetException {
    private static final long serialVersionUID = 1L;

    private final PythonError error;

    PythonCallException(String where, PythonError error) {
        super(where + ": " + error.details());
        this.error = error;
    }

    /** The kind of failure, with Python's exception and traceback if there was one. */
    public PythonError error() {
        return error;
    }

    /** Members read each other's exceptions without the job's classes. */
    @Serial
    private Object writeReplace() {
        return new JetException(String.valueOf(getMessage()));
    }
}
