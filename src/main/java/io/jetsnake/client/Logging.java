package io.jetsnake.client;

import java.io.IOException;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What reaches standard error from an embedded member: Jetsnake's progress and Python's output, not Hazelcast's log. */
public final class Logging {
    // Held here, because the JDK forgets the level of a logger that nobody holds.
    private static final Logger STAGE = Logger.getLogger("io.jetsnake");
    private static final Logger PYTHON = Logger.getLogger("com.hazelcast.jet.python");

    /** Warns of updates that a journal dropped before they were read. */
    private static final Logger JOURNAL = Logger.getLogger("com.hazelcast.jet.impl.connector.StreamEventJournalP");
    /** The connector passes its warnings on. Below that level, each client prints its whole configuration. */
    private static final Logger KAFKA = Logger.getLogger("org.apache.kafka");

    private Logging() {}

    public static void quiet() {
        System.getProperties().putIfAbsent("hazelcast.logging.type", "jdk");
        LogManager.getLogManager().reset();
        Logger.getLogger("").setLevel(Level.OFF);
        KAFKA.setLevel(Level.WARNING);
        for (Logger logger : List.of(STAGE, PYTHON, JOURNAL)) {
            logger.setLevel(logger.equals(JOURNAL) ? Level.WARNING : Level.INFO);
            logger.addHandler(new Plain());
        }
    }

    /** Adds all that the handler, pip and the scripts print. */
    public static void verbose() {
        PYTHON.setLevel(Level.FINE);
    }

    /** The JDK's usual log, for a member that runs on its own. */
    public static void full() throws IOException {
        LogManager.getLogManager().readConfiguration();
        if (KAFKA.getLevel() == null) {
            KAFKA.setLevel(Level.WARNING);
        }
    }

    private static final class Plain extends Handler {
        @Override
        public void publish(LogRecord record) {
            // Without Hazelcast's prefix of address, cluster and version, and ours of job and stage.
            System.err.println(
                    record.getMessage().replaceFirst("^\\[[^]]*]:\\d+ \\[[^]]*] \\[[^]]*] (\\[[^]]*] )?", ""));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
