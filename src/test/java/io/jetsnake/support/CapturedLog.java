package io.jetsnake.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What a category logs while this is open, each record as {@code LEVEL message}. */
public final class CapturedLog extends Handler implements AutoCloseable {
    private final Logger logger;
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public CapturedLog(String category) {
        logger = Logger.getLogger(category);
        logger.setLevel(Level.FINE);
        logger.addHandler(this);
    }

    public List<String> lines() {
        return lines;
    }

    public String await(String part) {
        return Waiting.await()
                .until(() -> lines.stream().filter(line -> line.contains(part)).findFirst(), found -> found.isPresent())
                .orElseThrow();
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(record.getLevel() + " " + record.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setLevel(null);
    }
}
