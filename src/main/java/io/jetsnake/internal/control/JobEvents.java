package io.jetsnake.internal.control;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.process.Logs;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;

/** Tells clients of a job's faults and restarts, through its log and the list of jobs. The member's own log gets them too. Any thread may use it. */
public final class JobEvents {
    /** A fault that lasts is reported again sooner than this. */
    private static final Duration LIFE_IN_THE_LIST = Duration.ofMinutes(3);

    private static final int MAX_LENGTH = 16 << 10;

    private final HazelcastInstance member;
    private final DiagnosticsStore store;
    private final LogWriter log;
    private final String prefix;
    private long lines;

    /** The origin stands in the log where a stage's name does. */
    public JobEvents(ProcessorMetaSupplier.Context context, String origin) {
        String jobId = Util.idToString(context.jobId());
        this.member = context.hazelcastInstance();
        this.prefix = "[" + Objects.requireNonNullElse(context.jobConfig().getName(), jobId) + "/" + origin + "] ";
        this.store = new DiagnosticsStore(member, jobId);
        this.log = new LogWriter(member, store, origin);
    }

    /** Waits a few seconds at most, and never throws. */
    public void post(Level level, String message) {
        write(level, message, true);
    }

    /** Like {@link #post}, for what is no fault. The list of jobs does not show it. */
    public void inform(String message) {
        write(Level.INFO, message, false);
    }

    private synchronized void write(Level level, String message, boolean isListed) {
        long now = System.currentTimeMillis();
        String text = message.substring(0, Math.min(message.length(), MAX_LENGTH));
        member.getLoggingService().getLogger(Logs.STAGE_CATEGORY).log(level, prefix + text);
        try {
            log.write(List.of(new Activity.Line(lines++, now, level, "jetsnake", text)));
            if (isListed) {
                store.put(DiagnosticsStore.FAULT, List.of(Long.toString(now), text), LIFE_IN_THE_LIST);
            }
        } catch (RuntimeException e) {
            if (member.getLifecycleService().isRunning()) {
                member.getLoggingService().getLogger(Logs.STAGE_CATEGORY).fine("Could not report on a job", e);
            }
        }
    }
}
