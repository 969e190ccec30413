package io.jetsnake.internal.wire;

import io.jetsnake.internal.Failure;

/** Bytes that our Python side would never send. */
public final class ProtocolException extends Failure {
    public ProtocolException(String problem) {
        super("unreadable data from Python: " + problem
                + ". Check that nothing in the project writes to a file descriptor that it did not open");
    }
}
