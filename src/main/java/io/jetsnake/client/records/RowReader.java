package io.jetsnake.client.records;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Reads records one at a time, and never waits for more input than the next one needs. */
public interface RowReader extends Closeable {
    /** Null at the end. */
    @Nullable
    Row next() throws IOException;

    /** Only a reader that has opened its input closes it. */
    @Override
    default void close() throws IOException {}

    /** The delimiter of a table is worked out from its header unless it is given. */
    static RowReader open(
            InputStream in,
            Format format,
            Charset charset,
            @Nullable Character delimiter,
            boolean quoted,
            int skipLines)
            throws IOException {
        InputText text = InputText.of(in, charset);
        if (format == Format.JSON) {
            return JsonReader.open(text, skipLines);
        }
        return format == Format.LINES || format == Format.JSONL
                ? new LineReader(text, format == Format.JSONL, skipLines)
                : TableReader.open(text, format, delimiter, quoted, skipLines);
    }
}
