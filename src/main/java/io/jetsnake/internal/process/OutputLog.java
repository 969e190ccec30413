package io.jetsnake.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Cuts a process's output into lines and keeps the last few, in constant memory whatever the process prints. */
public final class OutputLog {
    /** A longer line is passed on in pieces. */
    static final int MAX_LINE = 8192;

    /** pip says this when a package is to hide the system's version, which it rightly leaves alone. It reads like an error. */
    private static final Pattern SHADOWING =
            Pattern.compile("\\s+(Attempting uninstall|Found existing installation|Not uninstalling|Can't uninstall)");

    private static final int TAIL_LINES = 40;
    private static final int TAIL_CHARACTERS = 2 * MAX_LINE;

    private final UnaryOperator<String> mask;
    private final Consumer<LogLine> lines;
    private final byte[] line = new byte[MAX_LINE];
    private final Deque<String> tail = new ArrayDeque<>();
    private String progress = "no output yet";
    private int lineLength;
    private int tailCharacters;

    public OutputLog(Consumer<String> lines) {
        this(UnaryOperator.identity(), line -> lines.accept(line.text()));
    }

    /** Every line goes through the mask before anyone sees it. */
    OutputLog(UnaryOperator<String> mask, Consumer<LogLine> lines) {
        this.mask = mask;
        this.lines = lines;
    }

    synchronized void append(byte[] output) {
        for (byte next : output) {
            // A carriage return ends a line too, or a progress bar would be one endless line.
            if (next == '\n' || next == '\r') {
                flush();
            } else {
                if (lineLength == MAX_LINE) {
                    flush();
                }
                line[lineLength++] = next;
            }
        }
    }

    /** Ends the current line, for output that lacks its last line end. */
    synchronized void flush() {
        if (lineLength == 0) {
            return;
        }
        LogLine parsed = LogLine.of(mask.apply(new String(line, 0, lineLength, UTF_8)));
        String text = parsed.text();
        lineLength = 0;
        if (!SHADOWING.matcher(text).lookingAt()) {
            progress = text;
        }
        tail.add(text);
        tailCharacters += text.length();
        while (tail.size() > TAIL_LINES || tailCharacters > TAIL_CHARACTERS) {
            tailCharacters -= tail.remove().length();
        }
        lines.accept(parsed);
    }

    /** What the process is doing, for a report of its progress. */
    synchronized String lastLine() {
        return progress;
    }

    /** The last output as a paragraph to add to an error message; empty if there was none. */
    public synchronized String lastOutput() {
        flush();
        return tail.isEmpty() ? "" : "\nLast output:\n" + String.join("\n", tail);
    }
}
