package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.RestartableException;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.spi.properties.ClusterProperty;
import com.hazelcast.spi.properties.HazelcastProperties;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.control.JobEvents;
import io.jetsnake.internal.hazelcast.Executions;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.hazelcast.OffloadPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks after one execution of a job with a processing guarantee, on its coordinator. It decides whether and when that may
 * start, and tells why it has ended. Jet by itself would restart a job without end, and without a word to its clients.
 */
final class JobGuard {
    private static final int MAX_RESTARTS_IN_A_ROW = 5;

    /** An execution has got past the last fault if it has taken a snapshot, and has lasted this long. */
    private static final Duration HEALTHY_LIFE = Duration.ofSeconds(30);

    private static final Duration POLL = Duration.ofMillis(Deadline.TICK_MILLIS);
    private static final String EXECUTION = "execution";
    private static final String RESTARTS = "restartsInARow";
    private static final String LAST_FAULT = "lastFault";

    private final ProcessorMetaSupplier.Context context;
    private final HazelcastInstance member;
    private final Map<String, Object> memory;
    private final Set<Member> members;
    private final long firstSnapshot;
    private long started = System.nanoTime();

    private JobGuard(ProcessorMetaSupplier.Context context) {
        this.context = context;
        this.member = context.hazelcastInstance();
        this.memory = JobMemory.of(context);
        this.members = member.getCluster().getMembers();
        this.firstSnapshot = JobStorage.lastSnapshot(member, context.jobId());
    }

    static boolean isGuaranteed(ProcessorMetaSupplier.Context context) {
        return context.processingGuarantee() != ProcessingGuarantee.NONE && !context.isLightJob();
    }

    /** Only the first of an execution's stages to ask gets one. */
    static @Nullable JobGuard claim(ProcessorMetaSupplier.Context context) {
        Long execution = context.executionId();
        return isGuaranteed(context) && !execution.equals(JobMemory.of(context).put(EXECUTION, execution))
                ? new JobGuard(context)
                : null;
    }

    /** Waits after repeated faults, and throws if the job must not start. */
    void admit() {
        int restarts = restartsInARow();
        if (restarts > MAX_RESTARTS_IN_A_ROW) {
            memory.remove(RESTARTS);
            throw suspension(
                    "giving up after " + MAX_RESTARTS_IN_A_ROW + " restarts in a row: " + memory.get(LAST_FAULT));
        }
        if (restarts > 1) {
            OffloadPool.block(member, () -> backOff(Duration.ofMillis(250L << restarts)));
        }
        Optional<String> refusal = SplitBrainGuard.refusal(context);
        if (refusal.isPresent()) {
            throw suspension(refusal.get());
        }
        started = System.nanoTime();
    }

    /** Jet starts no other execution before this has returned. */
    void executionEnded(@Nullable Throwable error) {
        if (error == null || !member.getLifecycleService().isRunning()) {
            return;
        }
        if (!member.getCluster().getMembers().containsAll(members) || Executions.isAboutMembers(error)) {
            OffloadPool.block(member, this::awaitSnapshotAttempt);
        }
        boolean wasHealthy = System.nanoTime() - started > HEALTHY_LIFE.toNanos()
                && JobStorage.lastSnapshot(member, context.jobId()) > firstSnapshot;
        if (wasHealthy || Executions.isRequested(error)) {
            memory.remove(RESTARTS);
        }
        if (!Executions.isRequested(error)) {
            report(error);
        }
    }

    private void report(Throwable error) {
        List<Throwable> causes =
                Stream.iterate(error, Objects::nonNull, Throwable::getCause).toList();
        Throwable root = causes.get(causes.size() - 1);
        String fault = Objects.requireNonNullElseGet(root.getMessage(), root::toString);

        if (!Executions.isRestartable(error) || !context.jobConfig().isAutoScaling()) {
            memory.remove(RESTARTS);
            post(Level.SEVERE, "The job has stopped: " + fault);
            return;
        }
        // A lost member is not the job's fault, and an outage is waited out however long it lasts.
        boolean counts =
                causes.stream().anyMatch(RestartableException.class::isInstance) && !(root instanceof TimeoutException);
        if (counts) {
            memory.put(RESTARTS, restartsInARow() + 1);
            memory.put(LAST_FAULT, fault);
        }
        if (restartsInARow() <= MAX_RESTARTS_IN_A_ROW) {
            post(Level.WARNING, "The job restarts from its last snapshot: " + fault);
        }
    }

    private void post(Level level, String message) {
        new JobEvents(context, "job").post(level, message);
    }

    /**
     * A snapshot that begins as a member dies waits for that member's backup of the job's record. When that times out, Jet
     * takes the snapshot's id back. If the job has restarted meanwhile, two snapshots get one id, and no more succeed.
     */
    private void awaitSnapshotAttempt() {
        long backupMillis =
                new HazelcastProperties(member.getConfig()).getMillis(ClusterProperty.OPERATION_BACKUP_TIMEOUT_MILLIS);
        Deadline.holdsWithin(
                Duration.ofMillis(2 * backupMillis),
                POLL,
                () -> !Executions.mayBeTakingSnapshot(member, context.jobId()));
    }

    private void backOff(Duration pause) {
        StartNotice notice = new StartNotice(context);
        Deadline.holdsWithin(pause, POLL, () -> {
            notice.throwIfPosted();
            return false;
        });
    }

    /** Without this guard the job would have gone on, so it keeps its state whatever it was submitted with. */
    private JetException suspension(String reason) {
        context.jobConfig().setSuspendOnFailure(true);
        return new JetException(reason);
    }

    private int restartsInARow() {
        return (Integer) memory.getOrDefault(RESTARTS, 0);
    }
}
