package io.jetsnake.cli.output;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Rows under a header, in aligned columns. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... header) {
        add((Object[]) header);
    }

    public void add(Object... cells) {
        // A job's name is anyone's text, and must not steer the terminal.
        rows.add(Stream.of(cells)
                .map(cell -> String.valueOf(cell).replaceAll("\\p{Cntrl}", "?"))
                .toList());
    }

    /** For text outside a table, which may have several lines. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "?");
    }

    /** The header first. */
    public List<List<String>> rows() {
        return rows;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i)).append(" ".repeat(width(i) - row.get(i).length() + 2));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }

    private int width(int column) {
        return rows.stream()
                .mapToInt(row -> column < row.size() ? row.get(column).length() : 0)
                .max()
                .orElse(0);
    }
}
