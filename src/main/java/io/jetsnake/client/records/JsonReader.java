package io.jetsnake.client.records;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.jetsnake.client.member.Surrogates;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The elements of one JSON array, or values that take several lines each. A mistake in its syntax ends the input. */
final class JsonReader implements RowReader {
    private static final int LOOK_AHEAD = 1 << 20;

    private final InputText text;
    private final JsonParser parser;
    private final int linesBefore;
    private final boolean isArray;
    private boolean ended;

    private JsonReader(InputText text, BufferedReader in, int linesBefore, boolean isArray) throws IOException {
        this.text = text;
        this.parser = Json.MAPPER.createParser(in);
        this.linesBefore = linesBefore;
        this.isArray = isArray;
        if (isArray) {
            parser.nextToken();
        }
    }

    /** A file of this extension may as well hold JSON Lines, where a bad line costs only itself. */
    static RowReader open(InputText text, int skipLines) throws IOException {
        BufferedReader in = new BufferedReader(text, 1 << 16);
        in.mark(LOOK_AHEAD + 1);
        char[] start = new char[LOOK_AHEAD];
        List<String> lines = new String(start, 0, IOUtils.read(in, start))
                .lines()
                .skip(skipLines)
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .limit(2)
                .toList();
        in.reset();
        boolean isArray = !lines.isEmpty() && lines.get(0).startsWith("[");
        boolean isLines = lines.size() < 2
                ? !isArray
                : isWhole(lines.get(0)) || (!isArray && !lines.get(0).matches(".*[{\\[,]"));
        if (isLines) {
            return new LineReader(text, in, true, skipLines);
        }
        for (int i = 0; i < skipLines; i++) {
            in.readLine();
        }
        return new JsonReader(text, in, skipLines, isArray);
    }

    @Override
    public @Nullable Row next() throws IOException {
        try {
            JsonToken token = ended ? null : parser.nextToken();
            if (isArray && token == JsonToken.END_ARRAY) {
                if (parser.nextToken() != null) {
                    throw new BadInput(
                            line(),
                            "more follows the array. If each line is a record, give the file the extension .jsonl");
                }
                token = null;
            }
            ended = token == null;
            return ended ? null : read();
        } catch (JsonProcessingException e) {
            throw new BadInput(
                    linesBefore + (long) parser.currentLocation().getLineNr(),
                    "it is not valid JSON (" + Json.reasonOf(e) + ")");
        }
    }

    private Row read() throws IOException {
        long line = line();
        text.startRecord(line);
        String value = Json.textOf(parser);
        String problem = Surrogates.hasUnpaired(value) ? "it " + Surrogates.PROBLEM : text.encodingProblem(value);
        return problem == null ? Json.rowOf(line, value) : new Row(line, value, value.length(), problem);
    }

    private long line() {
        return linesBefore + (long) parser.currentTokenLocation().getLineNr();
    }

    private static boolean isWhole(String line) throws IOException {
        try {
            Json.rowOf(0, line);
            return true;
        } catch (JsonProcessingException e) {
            return false;
        }
    }
}
