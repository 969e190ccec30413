package io.jetsnake.internal.dag;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.logging.AbstractLogger;
import com.hazelcast.logging.ILogger;
import com.hazelcast.logging.LogEvent;
import io.jetsnake.internal.hazelcast.Wrapper;
import io.jetsnake.internal.jet.ConnectorContext;
import java.util.HashMap;
import java.util.Map;
import java.util.logging.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Stops a job whose journal has overwritten events that it has yet to read. Jet's source only logs that, so this reads its log. */
final class WholeJournal extends Wrapper {
    private static final Pattern LOSS = Pattern.compile("(\\d+) events lost for partition (\\d+) .*prevSeq=(\\d+)");

    /** By partition, where this execution has begun to read. */
    private final Map<Integer, Long> starts = new HashMap<>();

    private boolean isForced;
    private boolean hasSnapshots;

    private WholeJournal(Processor wrapped) {
        super(wrapped);
    }

    /** Other sources stay as they are. */
    static void guard(Vertex source) {
        Wrapper.add(source, new Wrap());
    }

    @Override
    protected void initWrapper(Outbox outbox, Context context) {
        isForced = new ConnectorContext(context).isForced();
        hasSnapshots = context.snapshottingEnabled();
        replaceLogger(new Listener(context.logger()));
    }

    @Override
    public boolean complete() {
        if (starts.isEmpty()) {
            starts.putAll(journalOffsets());
        }
        return super.complete();
    }

    /** The oldest event may be another by the time that it is read, and a forced resumption covers what was lost by then. */
    private boolean isAccepted(int partition, Long offset) {
        boolean isFromOldest = !isRestored && readsJournalFromOldest();
        return (isForced || isFromOldest) && offset.equals(starts.get(partition));
    }

    private final class Listener extends AbstractLogger {
        private final ILogger log;

        Listener(ILogger log) {
            this.log = log;
        }

        @Override
        public void log(Level level, String message) {
            log(level, message, null);
        }

        @Override
        public void log(Level level, String message, @Nullable Throwable cause) {
            Matcher loss = LOSS.matcher(message);
            if (loss.find() && !isAccepted(Integer.parseInt(loss.group(2)), Long.valueOf(loss.group(3)))) {
                throw new JetException(
                        "The event journal has overwritten " + loss.group(1) + " events of its partition "
                                + loss.group(2)
                                + " that the job had yet to read. Raise the journal's capacity, or speed the job up."
                                + (hasSnapshots ? " To skip what is gone, use 'jetsnake resume --force'" : ""));
            }
            log.log(level, message, cause);
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        public void log(LogEvent event) {
            log.log(event);
        }

        @Override
        public Level getLevel() {
            return log.getLevel();
        }

        @Override
        public boolean isLoggable(Level level) {
            return level.equals(Level.WARNING) || log.isLoggable(level);
        }
    }

    private record Wrap() implements FunctionEx<Processor, Processor> {
        @Override
        public Processor applyEx(Processor source) {
            return readsJournal(source) ? new WholeJournal(source) : source;
        }
    }
}
