package io.jetsnake.cli.records;

import java.io.IOException;
import java.io.Writer;

/** Writes results one at a time. */
public interface RowWriter {
    void write(Object result) throws IOException;

    /** How many cells have got an apostrophe, so that a spreadsheet does not run them. */
    default long guardedCells() {
        return 0;
    }

    static RowWriter open(Writer out, Format format, boolean guardFormulas) throws IOException {
        return switch (format) {
            case LINES ->
                result -> out.append(encodable(result instanceof String text ? oneLine(text) : Json.of(result)))
                        .append('\n');
            case JSONL -> result -> out.append(encodable(Json.of(result))).append('\n');
            case CSV, TSV -> new TableWriter(out, format.delimiter(), guardFormulas);
        };
    }

    /** The writer would put a question mark in the place of half a surrogate pair. */
    static String encodable(String text) throws UnwritableResult {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                throw new UnwritableResult("its result has an unpaired surrogate, which UTF-8 cannot hold. Replace it, "
                        + "as with text.encode(errors='replace')");
            }
        }
        return text;
    }

    private static String oneLine(String text) throws UnwritableResult {
        if (text.indexOf('\n') >= 0 || text.indexOf('\r') >= 0) {
            throw new UnwritableResult("its result has a line break, which would shift all later lines. Remove it, or "
                    + "write JSON Lines with --output-format jsonl");
        }
        return text;
    }
}
