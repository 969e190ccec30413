package io.jetsnake.cli.records;

import java.io.IOException;

/** The input cannot be read past this line. */
public final class BadInput extends IOException {
    public BadInput(long line, String problem) {
        super("line " + line + " of the input: " + problem);
    }
}
