package io.jetsnake.cli.records;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** The first result's keys are the header. A result that is no dict stands in the column {@code result}. */
final class TableWriter implements RowWriter {
    private static final Pattern FORMULA_START = Pattern.compile("^\\s*[=+@-]|^[\\t\\r]");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][+-]?\\d+)?|-Infinity");

    private final CSVPrinter printer;
    private final boolean guardFormulas;
    private @Nullable Set<Object> columns;
    private long guarded;

    TableWriter(Writer out, char delimiter, boolean guardFormulas) throws IOException {
        this.guardFormulas = guardFormulas;
        printer = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setRecordSeparator('\n')
                .get()
                .print(out);
    }

    @Override
    public void write(Object result) throws IOException {
        Map<?, ?> row = result instanceof Map<?, ?> map ? map : Map.of("result", result);
        if (columns == null) {
            columns = new LinkedHashSet<>(row.keySet());
            print(new ArrayList<>(columns));
        }
        if (!columns.containsAll(row.keySet())) {
            throw new UnwritableResult("its result has the keys " + row.keySet() + ", but the first had only " + columns
                    + ", and those are the table's columns. Return the same keys each time, or write JSON Lines");
        }
        print(columns.stream().<@Nullable Object>map(row::get).toList());
    }

    @Override
    public long guardedCells() {
        return guarded;
    }

    /** A spreadsheet would run such text as a formula, and shows it as text after an apostrophe. */
    private String guarded(String text) {
        if (!guardFormulas
                || !FORMULA_START.matcher(text).lookingAt()
                || NUMBER.matcher(text).matches()) {
            return text;
        }
        guarded++;
        return "'" + text;
    }

    private void print(List<@Nullable Object> values) throws IOException {
        List<String> cells = new ArrayList<>();
        for (Object value : values) {
            cells.add(cell(value));
        }
        cells.replaceAll(this::guarded);
        printer.printRecord(cells);
    }

    private static String cell(@Nullable Object value) throws IOException {
        if (value == null) {
            return "";
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        if (value instanceof Map || value instanceof List || value.getClass().isArray()) {
            return RowWriter.json(value);
        }
        return value.toString();
    }
}
