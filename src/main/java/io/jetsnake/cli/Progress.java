package io.jetsnake.cli;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;

/** A bar on standard error, if that is a terminal. It counts the input's bytes as they are read. */
final class Progress {
    private static final long REDRAW_NANOS = 100_000_000;
    private static final int WIDTH = 30;

    private final boolean shown;
    private final long totalBytes;
    private volatile long bytes;
    private long started;
    private long drawn;
    private long records;

    /** The total is 0 if it is not known. */
    Progress(long totalBytes, boolean resultsGoToStandardOutput) {
        this.totalBytes = totalBytes;
        // The launcher tells us, because Java cannot ask about one stream alone. RunOutput must not run into the bar.
        String terminals = System.getProperty("jetsnake.terminals", "");
        this.shown = terminals.contains("2") && !(resultsGoToStandardOutput && terminals.contains("1"));
    }

    InputStream counting(InputStream input) {
        return new FilterInputStream(input) {
            @Override
            @SuppressWarnings("NonAtomicVolatileUpdate") // One thread reads.
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                bytes += Math.max(count, 0);
                return count;
            }
        };
    }

    void advance(int finished) {
        long now = System.nanoTime();
        started = records == 0 ? now : started;
        records += finished;
        if (shown && (drawn == 0 || now - drawn > REDRAW_NANOS)) {
            drawn = now;
            int filled = totalBytes == 0 ? 0 : (int) Math.min(WIDTH, WIDTH * bytes / totalBytes);
            String bar = totalBytes == 0 ? "" : "[" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] ";
            String rate = now == started
                    ? ""
                    : String.format(Locale.ROOT, ", %,.0f a second", records * 1e9 / (now - started));
            System.err.printf(Locale.ROOT, "\r%s%,d records%s\033[K", bar, records, rate);
        }
    }

    void clear() {
        if (drawn != 0) {
            System.err.print("\r\033[K");
        }
    }
}
