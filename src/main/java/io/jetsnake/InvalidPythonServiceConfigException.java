package io.jetsnake;

import com.hazelcast.jet.JetException;

/** Not public, like its official namesake: callers catch {@link JetException}. */
final class InvalidPythonServiceConfigException extends JetException {
    private static final long serialVersionUID = 1L;

    InvalidPythonServiceConfigException(String message) {
        super(message);
    }
}
