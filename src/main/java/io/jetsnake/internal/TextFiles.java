package io.jetsnake.internal;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the small text files that configure a project. */
public final class TextFiles {
    private TextFiles() {}

    /** Goes by the byte order mark, as pip does: PowerShell's {@code pip freeze >} writes UTF-16. */
    public static String read(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        boolean wide = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        return new String(bytes, wide ? UTF_16 : UTF_8).replace("\uFEFF", "");
    }
}
