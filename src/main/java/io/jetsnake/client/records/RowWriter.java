package io.jetsnake.client.records;

import com.fasterxml.jackson.core.JsonProcessingException;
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
                result -> out.append(result instanceof String text ? oneLine(text) : json(result))
                        .append('\n');
            case JSONL, JSON -> result -> out.append(json(result)).append('\n');
            case CSV, TSV ->
                new TableWriter(
                        out,
                        format.delimiter(),
                        guardFormulas,
                        first -> first,
                        "Return the same keys each time, or write JSON Lines");
        };
    }

    static String json(Object result) throws UnwritableResult {
        try {
            return Json.MAPPER.writeValueAsString(result);
        } catch (JsonProcessingException e) {
            throw new UnwritableResult("its result cannot be written as JSON: " + e.getOriginalMessage());
        }
    }

    private static String oneLine(String text) throws UnwritableResult {
        if (text.indexOf('\n') >= 0 || text.indexOf('\r') >= 0) {
            throw new UnwritableResult("its result has a line break, which would shift all later lines. Remove it, or "
                    + "write JSON Lines with --output-format jsonl");
        }
        return text;
    }
}
