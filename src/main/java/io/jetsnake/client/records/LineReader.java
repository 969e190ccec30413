package io.jetsnake.client.records;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.BufferedReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Plain lines, and JSON Lines. */
final class LineReader implements RowReader {
    private final InputText text;
    private final BufferedReader lines;
    private final boolean json;
    private final int skipLines;
    private long number;
    private boolean hasRecords;

    LineReader(InputText text, boolean json, int skipLines) {
        this(text, new BufferedReader(text, 1 << 16), json, skipLines);
    }

    LineReader(InputText text, BufferedReader lines, boolean json, int skipLines) {
        this.text = text;
        this.lines = lines;
        this.json = json;
        this.skipLines = skipLines;
    }

    @Override
    public @Nullable Row next() throws IOException {
        String line;
        do {
            text.startRecord(++number);
            line = lines.readLine();
        } while (line != null && (number <= skipLines || (json && line.isBlank())));
        if (line == null) {
            return null;
        }
        if (json
                && !hasRecords
                && line.strip().equals("[")) { // Of its lines, only the last element would pass for JSON.
            throw new BadInput(number, "it is one array, and not JSON Lines. Give the file the extension .json");
        }
        hasRecords = true;
        String problem = text.encodingProblem(line);
        if (json && problem == null) {
            try {
                return Json.rowOf(number, line);
            } catch (JsonProcessingException e) {
                problem = "it is not one whole JSON value, as each line must be (" + Json.reasonOf(e) + ")";
            }
        }
        return new Row(number, line, line.length(), problem);
    }
}
