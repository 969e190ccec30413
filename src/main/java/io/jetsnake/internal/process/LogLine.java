package io.jetsnake.internal.process;

import java.util.logging.Level;

/** A line of output. {@code logs.py} marks those that are {@code logging} records, with their level in two digits. */
record LogLine(Level level, String text) {
    private static final char MARK = 0x1e;
    private static final char LINE_BREAK = 0x1f;

    static LogLine of(String line) {
        if (line.charAt(0) != MARK || line.length() < 3) {
            return new LogLine(Level.FINE, line);
        }
        char tens = line.charAt(1);
        Level level = tens >= '4' ? Level.SEVERE : tens == '3' ? Level.WARNING : tens == '2' ? Level.INFO : Level.FINE;
        return new LogLine(level, line.substring(3).replace(LINE_BREAK, '\n'));
    }
}
