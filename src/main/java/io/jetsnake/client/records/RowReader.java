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

    /**
     * How the input is written.
     *
     * @param delimiter of a table; null to work it out from the header
     */
    record Dialect(Charset charset, @Nullable Character delimiter, boolean quoted, int skipLines) {
        public RowReader open(InputStream in, Format format) throws IOException {
            InputText text = InputText.of(in, charset);
            return switch (format) {
                case JSON -> JsonReader.open(text, skipLines);
                case LINES, JSONL -> new LineReader(text, format == Format.JSONL, skipLines);
                case CSV, TSV -> TableReader.open(text, format, delimiter, quoted, skipLines);
            };
        }
    }
}
