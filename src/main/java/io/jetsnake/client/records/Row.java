package io.jetsnake.client.records;

import org.jspecify.annotations.Nullable;

/**
 * One record of the input.
 *
 * @param line where it starts, from 1
 * @param value what the handler gets; for a record that cannot be read, its text
 * @param size roughly, in characters
 * @param problem why it cannot be read; null if it can
 * @param file null if the input is one file or a pipe
 */
public record Row(
        long line,
        Object value,
        int size,
        @Nullable String problem,
        @Nullable String file) {
    Row(long line, Object value, int size, @Nullable String problem) {
        this(line, value, size, problem, null);
    }
}
