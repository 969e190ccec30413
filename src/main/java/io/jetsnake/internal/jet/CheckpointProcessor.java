package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.core.Watermark;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.PartWriter;
import io.jetsnake.internal.hazelcast.OwnMetrics;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ties a member's checkpoints to Jet's snapshots. It holds the first phase open until the member's part is durable, so no other
 * processor waits for the disk. In the second phase, the first member's commits the checkpoint, and the others learn the verdict.
 */
final class CheckpointProcessor implements Processor, OwnMetrics {
    /** How long it waits before Jet gets a turn. */
    private static final Duration TURN = Duration.ofMillis(Deadline.TICK_MILLIS);

    private final MemberCheckpoints checkpoints;
    private final ProcessorSupplier.Context context;
    private final @Nullable Committer committer;
    private long count;
    private MemberCheckpoints.@Nullable Attempt attempt;
    private long lastLook = System.nanoTime() - TURN.toNanos();

    CheckpointProcessor(MemberCheckpoints checkpoints) {
        this.checkpoints = checkpoints;
        this.context = checkpoints.context;
        this.committer = context.memberIndex() == 0 ? new Committer(checkpoints) : null;
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return true;
    }

    @Override
    public boolean snapshotCommitPrepare() {
        if (attempt == null) {
            attempt = checkpoints.attempt(++count);
            if (committer != null) {
                committer.begin();
            }
        }
        PartWriter part = attempt.part;
        if (part.stalledNanos() > checkpoints.disk().timeout().toNanos()) {
            part.fail(checkpoints.disk().tooSlow());
        }
        if (!Deadline.isDoneWithin(part.outcome(), TURN)) {
            return false;
        }
        try {
            PartReports.written(context, count, Deadline.resultOf(part.outcome()));
        } catch (Failure e) {
            PartReports.failed(context, count, "on member " + Placements.memberOf(context) + ", " + e.getMessage());
        }
        return true;
    }

    @Override
    public boolean snapshotCommitFinish(boolean success) {
        PartReports.Verdict verdict =
                committer != null ? committer.decide(count, success) : PartReports.verdictOn(context, count);
        if (verdict != null) {
            requireNonNull(attempt).verdict.complete(verdict);
            attempt = null;
        }
        return verdict != null;
    }

    /** The first member's stays for as long as any member has something to save. */
    @Override
    public boolean complete() {
        if (checkpoints.hasParticipants() || System.nanoTime() - lastLook < TURN.toNanos()) {
            return false;
        }
        lastLook = System.nanoTime();
        if (committer == null) {
            PartReports.finished(context);
            return true;
        }
        return IntStream.range(1, context.memberCount()).allMatch(member -> PartReports.hasFinished(context, member));
    }

    @Override
    public void report(BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        if (committer != null) {
            sink.accept(Map.of(), committer.metrics());
        }
    }
}
