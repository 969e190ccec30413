package io.jetsnake.internal.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** What one stage is doing on this member, for whoever watches it. It is bounded, and any thread may use it. */
public final class Activity {
    /** Of the lines that nobody has taken. Beyond it the oldest go, so a handler that floods never waits for a reader. */
    private static final int MAX_CHARACTERS = 256 << 10;

    private final Deque<Line> lines = new ArrayDeque<>();
    private final List<Running> processes = new CopyOnWriteArrayList<>();
    private long lineCount;
    private int characters;
    private volatile @Nullable Step step;

    /** Its number counts all lines from 0, also those that were dropped. */
    public record Line(long number, long epochMillis, Level level, String process, String text) {
        /** With an allowance for what goes with the text. */
        public int size() {
            return text.length() + 64;
        }
    }

    /**
     * A worker or a fork server.
     *
     * @param version empty unless the stage is updatable
     * @param files the path of its private files, without their extension
     */
    public record Running(String name, String version, Child child, Path files) {}

    private record Step(String name, long started, @Nullable OutputLog output) {}

    public synchronized List<Line> takeLines() {
        List<Line> taken = List.copyOf(lines);
        lines.clear();
        characters = 0;
        return taken;
    }

    public List<Running> processes() {
        processes.removeIf(process -> process.child.exit().isDone());
        return List.copyOf(processes);
    }

    /** The latest step of the set-up, for a person. */
    public String step() {
        Step now = step;
        return now == null
                ? "starting"
                : now.name + " for " + NANOSECONDS.toSeconds(System.nanoTime() - now.started) + " s"
                        + (now.output == null ? "" : ": " + now.output.lastLine());
    }

    /** The name completes "it is …". */
    public void begin(String name, @Nullable OutputLog output) {
        step = new Step(name, System.nanoTime(), output);
    }

    void add(Running process) {
        processes.removeIf(earlier -> earlier.child.exit().isDone());
        processes.add(process);
    }

    synchronized void add(Level level, String process, String text) {
        Line line = new Line(
                lineCount++,
                System.currentTimeMillis(),
                level,
                process,
                text.substring(0, Math.min(text.length(), MAX_CHARACTERS / 8)));
        lines.add(line);
        characters += line.size();
        while (characters > MAX_CHARACTERS) {
            characters -= lines.remove().size();
        }
    }
}
