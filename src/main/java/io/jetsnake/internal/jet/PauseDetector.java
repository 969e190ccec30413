package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Member;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.spi.properties.ClusterProperty;
import com.hazelcast.spi.properties.HazelcastProperties;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Notices that this member has stood still during an execution, for so long that the others may have gone on without it.
 * Hazelcast does not tell: to a member that wakes up, it is the others that have left.
 */
final class PauseDetector {
    private static final Duration TICK = Duration.ofMillis(500);
    private static final String WOKEN_AT = "wokenAt";
    private static final String MEMBERS_BEFORE = "membersBeforeThePause";

    /** By then, the member has long found out whether it still belongs to the cluster. */
    private static final int TIMEOUTS_TO_FORGET = 5;

    private final Map<String, Object> memory;
    private final List<UUID> members;
    private final long limitMillis;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private long nanos = System.nanoTime();
    private long millis = System.currentTimeMillis();

    /** It starts a thread, and has to be closed. */
    PauseDetector(ProcessorMetaSupplier.Context context) {
        this.memory = JobMemory.of(context);
        this.members = dataMembers(context);
        // The last heartbeat may have gone out well before the pause began.
        this.limitMillis = heartbeatTimeout(context).toMillis() / 2;
        Threads.start("pauses", this::run);
    }

    /** Whether this member has just woken up, and has since lost half of its cluster or more. It says so only once. */
    static boolean wasLeftBehind(ProcessorMetaSupplier.Context context) {
        Map<String, Object> memory = JobMemory.of(context);
        if (memory.get(WOKEN_AT) instanceof Long woken
                && System.nanoTime() - woken
                        < TIMEOUTS_TO_FORGET * heartbeatTimeout(context).toNanos()
                && memory.get(MEMBERS_BEFORE) instanceof List<?> before
                && 2 * dataMembers(context).stream().filter(before::contains).count() <= before.size()) {
            memory.remove(WOKEN_AT);
            return true;
        }
        return false;
    }

    /** The execution may end before the thread has had its turn. */
    void close() {
        tick();
        closed.complete(null);
    }

    private void run() {
        while (!Deadline.isDoneWithin(closed, TICK)) {
            tick();
        }
    }

    /** On a machine that is put to sleep, only the wall clock goes on. */
    private synchronized void tick() {
        long nowNanos = System.nanoTime();
        long nowMillis = System.currentTimeMillis();
        if (Math.max((nowNanos - nanos) / 1_000_000, nowMillis - millis) - TICK.toMillis() > limitMillis) {
            memory.put(MEMBERS_BEFORE, members);
            memory.put(WOKEN_AT, nowNanos);
        }
        nanos = nowNanos;
        millis = nowMillis;
    }

    private static List<UUID> dataMembers(ProcessorMetaSupplier.Context context) {
        return context.hazelcastInstance().getCluster().getMembers().stream()
                .filter(member -> !member.isLiteMember())
                .map(Member::getUuid)
                .toList();
    }

    private static Duration heartbeatTimeout(ProcessorMetaSupplier.Context context) {
        return Duration.ofMillis(
                new HazelcastProperties(context.hazelcastInstance().getConfig())
                        .getMillis(ClusterProperty.MAX_NO_HEARTBEAT_SECONDS));
    }
}
