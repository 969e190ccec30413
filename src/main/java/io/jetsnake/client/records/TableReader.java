package io.jetsnake.client.records;

import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** CSV and TSV with a header row. Each row becomes a map of strings; what the strings mean is the handler's to say. */
final class TableReader implements RowReader {
    private static final String ABOUT_TITLES =
            " If the header is further down, say how far with --skip-lines or Python's skip_lines=";

    private final InputText text;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final char delimiter;
    private final long linesBefore;
    private final List<String> names = new ArrayList<>();
    private long line;
    private long rows;
    private long misshapen;

    private TableReader(InputText text, CSVParser parser, char delimiter, long linesBefore) {
        this.text = text;
        this.parser = parser;
        this.records = parser.iterator();
        this.delimiter = delimiter;
        this.linesBefore = linesBefore;
    }

    static RowReader open(InputText text, Format format, @Nullable Character given, boolean quoted, int skipLines)
            throws IOException {
        BufferedReader in = new BufferedReader(text, 1 << 16);
        Character delimiter = given;
        long before = 0;
        String header;
        for (; (header = in.readLine()) != null; before++) {
            if (header.matches("\"?sep=.\"?")) { // Excel's own way to name the delimiter
                delimiter = given == null ? header.charAt(header.indexOf('=') + 1) : given;
            } else if (before >= skipLines && !header.matches("[\\s,;|\"]*")) {
                break;
            }
        }
        if (header == null) {
            return () -> null;
        }
        char chosen = delimiter == null ? delimiterOf(header, format) : delimiter;
        Reader whole = startingWith(header + "\n", in);
        CSVFormat dialect = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(chosen)
                .setIgnoreEmptyLines(false)
                .setQuote(quoted ? (Character) '"' : null)
                // These two tell an empty line from one with an empty cell in quotes.
                .setNullString("")
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .get();
        TableReader reader = new TableReader(text, dialect.parse(whole), chosen, before);
        reader.readHeader();
        return reader;
    }

    @Override
    public @Nullable Row next() throws IOException {
        List<String> fields = nextFields();
        if (fields == null) {
            if (rows > 1 && misshapen == rows) { // Whoever sets bad records aside would be left with nothing.
                throw new BadInput(
                        linesBefore + 1, "no row has the fields of the header " + names + "." + ABOUT_TITLES);
            }
            return null;
        }
        rows++;
        String raw = String.join(String.valueOf(delimiter), fields);
        String problem = text.encodingProblem(raw);
        if (fields.size() < names.size() || fields.stream().skip(names.size()).anyMatch(field -> !field.isBlank())) {
            misshapen++;
            problem = "it has " + fields.size() + " fields, but the header has " + names.size() + ": " + names + "."
                    + (fields.size() < names.size()
                            ? " Give each column a field, even an empty one"
                            : " A field that holds '" + delimiter + "' needs quotes")
                    + (names.size() == 1 || rows == 1 ? "." + ABOUT_TITLES : "");
        } else if (names.size() > 1
                && fields.stream()
                        .limit(names.size())
                        .map(String::strip)
                        .toList()
                        .equals(names)) {
            problem = "it repeats the header";
        }
        if (problem != null) {
            return new Row(line, raw, raw.length(), problem);
        }
        Map<String, String> row = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            row.put(names.get(i), fields.get(i));
        }
        // A map takes far more of the heap than its characters do.
        return new Row(line, row, raw.length() + 50 * names.size(), null);
    }

    /** Unlike the libraries' ways to join readers, this does not wait for the rest while it has the start to give. */
    private static Reader startingWith(String start, Reader rest) {
        Reader first = new StringReader(start);
        return new FilterReader(rest) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                int count = first.read(buffer, offset, length);
                return count < 0 ? rest.read(buffer, offset, length) : count;
            }
        };
    }

    /** The usual delimiter that the header has most of; in a tie, the format's own. */
    private static char delimiterOf(String header, Format format) {
        String unquoted = header.replaceAll("\"[^\"]*\"", "");
        return Stream.of(format.delimiter(), ',', ';', '\t', '|')
                .max(Comparator.comparingLong(candidate ->
                        unquoted.chars().filter(c -> c == candidate).count()))
                .orElseThrow();
    }

    private void readHeader() throws IOException {
        List<String> fields = nextFields();
        if (fields == null) {
            return;
        }
        fields.forEach(field -> names.add(field.strip()));
        while (names.get(names.size() - 1).isEmpty()) { // Spreadsheets pad rows to the widest.
            names.remove(names.size() - 1);
        }
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            String problem = text.encodingProblem(name);
            if (problem != null) {
                throw new BadInput(line, problem);
            }
            if (!seen.add(name)) {
                throw new BadInput(line, "two columns of the header are called '" + name + "'." + ABOUT_TITLES);
            }
        }
    }

    /** Skips rows that hold nothing. */
    private @Nullable List<String> nextFields() throws IOException {
        try {
            while (true) {
                line = linesBefore + parser.getCurrentLineNumber() + 1;
                text.startRecord(line);
                if (!records.hasNext()) {
                    return null;
                }
                String[] cells = records.next().values();
                List<String> fields = Stream.of(cells)
                        .map(cell -> Objects.requireNonNullElse(cell, ""))
                        .toList();
                if (!fields.stream().allMatch(String::isBlank) || (names.size() == 1 && "".equals(cells[0]))) {
                    return fields;
                }
            }
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CSVException
                    ? new BadInput(
                            line,
                            "a quote is not closed, or text follows a closing quote. Within quotes, write one as \"\". If quotes are plain text in this file, say --no-quotes or Python's quotes=False")
                    : e.getCause();
        }
    }
}
