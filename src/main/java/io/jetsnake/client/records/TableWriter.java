package io.jetsnake.client.records;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Writes CSV, for the command line and for a Python program. A result that is no dict stands in the column {@code result}. */
final class TableWriter implements RowWriter {
    private static final Pattern FORMULA_START = Pattern.compile("(?U)\\s*[=+@-]|[\\t\\r]");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][+-]?\\d+)?|-Infinity");
    private static final Pattern DELIMITER = Pattern.compile("[,;|\\t]");

    private final Writer out;
    private final CSVFormat format;
    private final boolean guardFormulas;
    private final UnaryOperator<List<?>> columnsFor;
    private final String remedy;
    private @Nullable Set<Object> columns;
    private long guarded;

    /**
     * @param columnsFor gets the first row's keys
     * @param remedy for a row with another key
     */
    TableWriter(Writer out, char delimiter, boolean guardFormulas, UnaryOperator<List<?>> columnsFor, String remedy) {
        this.out = out;
        this.format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter)
                .setRecordSeparator('\n')
                .get();
        this.guardFormulas = guardFormulas;
        this.columnsFor = columnsFor;
        this.remedy = remedy;
    }

    @Override
    public void write(Object result) throws IOException {
        Map<?, ?> row = result instanceof Map<?, ?> map ? map : Map.of("result", result);
        if (columns == null) {
            columns = new LinkedHashSet<>(columnsFor.apply(new ArrayList<>(row.keySet())));
            // A reader tells the delimiter from the header.
            boolean isMisleading = DELIMITER
                    .matcher(columns.stream().map(String::valueOf).collect(Collectors.joining()))
                    .find();
            print(isMisleading ? format.builder().setQuoteMode(QuoteMode.ALL).get() : format, columns.toArray());
        }
        for (Object name : row.keySet()) {
            if (!columns.contains(name)) {
                throw new UnwritableResult(
                        "it has the field '" + name + "', but the columns are " + columns + ". " + remedy);
            }
        }
        print(format, columns.stream().<@Nullable Object>map(row::get).toArray());
    }

    @Override
    public long guardedCells() {
        return guarded;
    }

    private void print(CSVFormat style, @Nullable Object[] values) throws IOException {
        for (int i = 0; i < values.length; i++) {
            Object value = values[i];
            String cell = value == null ? "" : value instanceof Number ? text(value) : guarded(text(value));
            // Only a lone empty cell gets quotes, since a reader would skip a blank line.
            values[i] = cell.isEmpty() && values.length > 1 ? null : cell;
        }
        style.printRecord(out, values);
    }

    /** A spreadsheet would run such text as a formula, and shows it as text after an apostrophe. */
    private String guarded(String text) {
        if (!guardFormulas
                || text.isEmpty()
                || Character.isLetterOrDigit(text.charAt(0))
                || !FORMULA_START.matcher(text).lookingAt()
                || NUMBER.matcher(text).matches()) {
            return text;
        }
        guarded++;
        return "'" + text;
    }

    private static String text(Object value) throws IOException {
        if (value instanceof Double number) {
            return asInPython(number);
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof Map || value instanceof List || value.getClass().isArray()
                ? RowWriter.json(value)
                : value.toString();
    }

    private static String asInPython(double number) {
        if (!Double.isFinite(number)) {
            return Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
        }
        String shortest = NumberOutput.toString(number, true);
        if (shortest.indexOf('E') < 0) {
            return shortest;
        }
        BigDecimal digits = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent >= -4 && exponent < 16
                ? digits.toPlainString() + (digits.scale() > 0 ? "" : ".0")
                : digits.movePointLeft(exponent).toPlainString() + String.format(Locale.ROOT, "e%+03d", exponent);
    }
}
