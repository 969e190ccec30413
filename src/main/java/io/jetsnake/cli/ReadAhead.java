package io.jetsnake.cli;

import io.jetsnake.client.records.Row;
import io.jetsnake.client.records.RowReader;
import io.jetsnake.internal.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Reads ahead a little on a thread of its own, so that a file gives large chunks and a pipe prompt ones. */
final class ReadAhead {
    private static final int MAX_ROWS = 8192;
    private static final int MAX_CHARACTERS = 256 << 10;

    private List<Row> rows = new ArrayList<>();
    private long characters;
    private boolean ended;
    private @Nullable Exception failure;

    /** Opening may wait for input too. */
    ReadAhead(Callable<RowReader> opener) {
        Threads.start("input", () -> read(opener)); // Nothing can interrupt a read of standard input.
    }

    /** All the rows that are there, after waiting for one. Empty at the end. */
    synchronized List<Row> take() throws Exception {
        while (rows.isEmpty() && !ended) {
            wait();
        }
        if (rows.isEmpty() && failure != null) {
            throw failure;
        }
        List<Row> taken = rows;
        rows = new ArrayList<>();
        characters = 0;
        notifyAll();
        return taken;
    }

    private void read(Callable<RowReader> opener) {
        Exception problem = new IOException("the input could not be read to its end");
        try (RowReader reader = opener.call()) {
            for (Row row = reader.next(); row != null; row = reader.next()) {
                put(row);
            }
            problem = null;
        } catch (Exception e) {
            problem = e;
        } finally {
            end(problem);
        }
    }

    private synchronized void put(Row row) throws InterruptedException {
        while (rows.size() >= MAX_ROWS || characters >= MAX_CHARACTERS) {
            wait();
        }
        rows.add(row);
        characters += row.size();
        if (rows.size() == 1) {
            notifyAll();
        }
    }

    private synchronized void end(@Nullable Exception problem) {
        failure = problem;
        ended = true;
        notifyAll();
    }
}
