package io.jetsnake.cli.records;

import java.io.IOException;
import java.io.Writer;

/** Writes results one at a time. */
public interface RowWriter {
    void write(Object result) throws IOException;

    static RowWriter open(Writer out, Format format) throws IOException {
        return switch (format) {
            case LINES ->
                result -> out.append(result instanceof String text ? text : Json.of(result))
                        .append('\n');
            case JSONL -> result -> out.append(Json.of(result)).append('\n');
            case CSV, TSV -> new TableWriter(out, format.delimiter());
        };
    }
}
