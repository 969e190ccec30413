package io.jetsnake.client.records;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The input cannot be read past some point. */
public final class BadInput extends IOException {
    private final long line;
    private final String problem;

    public BadInput(long line, String problem) {
        this(null, line, problem);
    }

    /** The line is 0 for a problem of the whole file. */
    public BadInput(@Nullable String file, long line, String problem) {
        super((line == 0 ? "" : "line " + line + " of ") + (file == null ? "the input" : file) + ": " + problem);
        this.line = line;
        this.problem = problem;
    }

    BadInput in(Path file) {
        return new BadInput(file.toString(), line, problem);
    }
}
