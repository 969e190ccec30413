package io.jetsnake.internal.control;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.process.Logs;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lets clients see one execution of one stage on this member. A thread of its own moves the stage's {@link Activity} into
 * the {@link DiagnosticsStore}, so the job never waits for that, and a fault in it is only logged.
 */
public final class DiagnosticsReporter {
    private static final Duration TICK = Duration.ofMillis(500);

    /** A member that dies cannot remove its entry. */
    private static final Duration PRESENCE_LIFE = Duration.ofSeconds(20);

    private static final int TICKS_TO_RENEW = 10;

    private final Activity activity = new Activity();
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final HazelcastInstance member;
    private final DiagnosticsStore store;
    private final LogWriter log;
    private volatile boolean started;
    private @Nullable String announced;

    public DiagnosticsReporter(HazelcastInstance member, String jobId, String stage) {
        this.member = member;
        this.store = new DiagnosticsStore(member, jobId);
        this.log = new LogWriter(member, store, stage);
    }

    public Activity activity() {
        return activity;
    }

    /** After this, it has to be closed. */
    public void open() {
        Threads.start("diagnostics", this::run);
    }

    /** For when the set-up is over. */
    public void stageHasStarted() {
        started = true;
    }

    /** Waits a moment for the last lines to be stored. */
    public void close() {
        closing.complete(null);
        Deadline.isDoneWithin(closed, TICK);
    }

    private void run() {
        try {
            Questions questions = new Questions(store, log.source, activity, closing);
            for (long ticks = 0; !Deadline.isDoneWithin(closing, TICK); ticks++) {
                boolean renews = ticks % TICKS_TO_RENEW == 0;
                attempt(() -> {
                    announce(renews);
                    log.write(activity.takeLines());
                    questions.attend();
                });
            }
            attempt(() -> {
                log.write(activity.takeLines());
                if (announced != null) {
                    store.remove(DiagnosticsStore.STAGE + log.source);
                }
            });
        } finally {
            closed.complete(null);
        }
    }

    private void announce(boolean renews) {
        String step = started ? "" : activity.step();
        if (renews || !step.equals(announced)) {
            announced = step;
            store.put(DiagnosticsStore.STAGE + log.source, List.of(log.address, log.origin, step), PRESENCE_LIFE);
        }
    }

    private void attempt(Work work) {
        try {
            work.run();
        } catch (IOException | RuntimeException | LinkageError e) { // A job jar's classes go with the job.
            if (member.getLifecycleService().isRunning()) {
                member.getLoggingService().getLogger(Logs.STAGE_CATEGORY).fine("Could not report on a stage", e);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }
}
