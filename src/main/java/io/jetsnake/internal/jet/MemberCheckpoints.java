package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.CommitLog;
import io.jetsnake.internal.checkpoint.LogRecord;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Notes;
import io.jetsnake.internal.checkpoint.PartWriter;
import io.jetsnake.internal.checkpoint.Remedies;
import io.jetsnake.internal.checkpoint.Segments;
import io.jetsnake.internal.checkpoint.Takeover;
import io.jetsnake.internal.hazelcast.Executions;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.hazelcast.SnapshotCodec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One execution's checkpoints on this member: what its processors restore, and the attempt that they are saving into. Jet's API
 * has no id for a snapshot, but every processor sees every one in order, so their counts agree. Any thread may use it.
 */
final class MemberCheckpoints {
    /** In the member's user context, with the execution's id. */
    private static final String KEY = "jetsnake.checkpoints.";

    private static final Duration POLL = Duration.ofMillis(5);

    final ProcessorSupplier.Context context;
    final CheckpointPlan plan;
    final SnapshotCodec codec;

    private final Remedies advice;
    private final SavedEntries saved;
    private final Set<Object> participants = new HashSet<>();
    private volatile @Nullable CheckpointDisk disk;
    private volatile @Nullable LogRecord start;
    private volatile @Nullable DurableNotes notes;
    private volatile boolean isClosed;
    private @Nullable Attempt attempt;

    /** One try at a checkpoint. */
    static final class Attempt {
        final long count;
        final PartWriter part;

        /** The slots whose stages have to save also the keys that have not changed. */
        final IntPredicate needsAllKeys;

        /** Completes once the checkpoint is committed, or has failed. */
        final CompletableFuture<PartReports.Verdict> verdict = new CompletableFuture<>();

        private final Set<Object> unsaved;
        private final Set<Object> unsettled;

        private Attempt(long count, PartWriter part, @Nullable Attempt before, Set<Object> participants) {
            this.count = count;
            this.part = part;
            PartReports.Verdict last = before == null ? null : before.verdict.getNow(null);
            this.needsAllKeys =
                    slot -> count > 1 && (last == null || last.rewritten().contains(slot));
            this.unsaved = new HashSet<>(participants);
            this.unsettled = new HashSet<>(participants);
        }
    }

    MemberCheckpoints(ProcessorSupplier.Context context, CheckpointPlan plan, Remedies advice) {
        this.context = context;
        this.plan = plan;
        this.advice = advice;
        this.codec = new SnapshotCodec(context);
        this.saved = new SavedEntries(codec, context.memberPartitions());
        context.hazelcastInstance().getUserContext().put(KEY + context.executionId(), this);
    }

    /** For once all suppliers on this member have been initialised. */
    static MemberCheckpoints of(ProcessorMetaSupplier.Context context) {
        MemberCheckpoints found = find(context);
        if (found == null) {
            throw new CancellationException();
        }
        return found;
    }

    /** Another vertex's supplier may be initialised first, and then waits. */
    static DurableNotes notesOf(ProcessorMetaSupplier.Context context) {
        HazelcastInstance member = context.hazelcastInstance();
        if (findNotes(context) == null) {
            StartNotice notice = new StartNotice(context);
            OffloadPool.block(member, () -> {
                while (!Deadline.holdsWithin(POLL, POLL, () -> findNotes(context) != null)) {
                    notice.throwIfPosted();
                    if (!Executions.isExecuting(member, context.executionId())) {
                        throw new CancellationException();
                    }
                }
            });
        }
        return requireNonNull(of(context).notes);
    }

    /** Tells the submitter and the other members that the job cannot start, and returns what to throw. */
    static JetException refusal(ProcessorMetaSupplier.Context context, String reason) {
        JetException refusal = new JetException(reason);
        JobMetadata.of(context).set(CheckpointPlan.REFUSAL, reason);
        new StartNotice(context).postFailure(refusal);
        return refusal;
    }

    /** Makes sure that this member has the directory that the coordinator has taken, and reads its share of the state. */
    void open() {
        try {
            CheckpointDisk opened = new CheckpointDisk(context, advice);
            disk = opened;
            if (isClosed) {
                opened.close();
                throw new CancellationException();
            }
            LogRecord record = opened.awaitAtStart(() -> findStart(opened.files()));
            start = record;
            notes = new DurableNotes(
                    opened,
                    record,
                    context.memberIndex(),
                    context.memberIndex() > 0
                            ? Map.of()
                            : opened.awaitAtStart(() -> Notes.read(opened.files(), record.lineage())));
            Manifest base = record.checkpoint();
            if (base != null) {
                opened.awaitAtStart(() -> load(opened.files(), base));
            }
        } catch (Failure | IllegalArgumentException e) {
            throw refusal(context, String.valueOf(e.getMessage()));
        }
        PartReports.ready(context);
    }

    CheckpointDisk disk() {
        return requireNonNull(disk);
    }

    LogRecord start() {
        return requireNonNull(start);
    }

    SavedEntries saved() {
        return saved;
    }

    /** For before the execution starts. */
    synchronized void join(Object processor) {
        participants.add(processor);
    }

    /** It has completed, and will save no more. */
    synchronized void leave(Object processor) {
        participants.remove(processor);
        if (attempt != null) {
            hasSaved(attempt, processor);
        }
    }

    synchronized boolean hasParticipants() {
        return !participants.isEmpty();
    }

    /** For a processor's snapshot of this count, from 1. */
    synchronized Attempt attempt(long count) {
        if (attempt == null || attempt.count < count) {
            PartWriter part = new PartWriter(
                    disk().files(),
                    disk(),
                    index -> Segments.nameOf(plan.start(), count, context.memberIndex() + "-" + index),
                    plan.shares().size());
            attempt = new Attempt(count, part, attempt, participants);
            if (participants.isEmpty()) {
                part.finish();
            }
        }
        if (attempt.count > count) {
            throw new IllegalStateException("a snapshot has begun before the last one has ended");
        }
        return attempt;
    }

    synchronized void hasSaved(Attempt own, Object processor) {
        if (own.unsaved.remove(processor) && own.unsaved.isEmpty()) {
            own.part.finish();
        }
    }

    /** It has done all that it does for the attempt's verdict. */
    synchronized void hasSettled(Attempt own, Object processor) {
        own.unsettled.remove(processor);
    }

    void close() {
        isClosed = true;
        context.hazelcastInstance().getUserContext().remove(KEY + context.executionId());
        DurableNotes own = notes;
        if (own != null) {
            String settled = settledCheckpoint();
            own.setSoon(
                    settled.isEmpty()
                            ? Map.of(Notes.CLOSED, plan.start())
                            : Map.of(Notes.CLOSED, plan.start(), Notes.SETTLED + context.memberIndex(), settled));
        }
        if (disk != null) {
            disk.close();
        }
    }

    private synchronized String settledCheckpoint() {
        return attempt != null && attempt.unsettled.isEmpty() && attempt.verdict.isDone()
                ? attempt.verdict.join().id()
                : "";
    }

    private LogRecord findStart(CheckpointFiles files) {
        LogRecord record = new CommitLog(files).find(plan.start());
        if (record == null || record.execution() != context.executionId()) {
            throw CheckpointDisk.notShared(context, files.location(), advice);
        }
        return record;
    }

    private boolean load(CheckpointFiles files, Manifest base) {
        codec.addSchemas(base.schemas());
        try {
            for (String segment : base.segments()) {
                saved.add(readUnlessClosed(files, segment), plan.shares());
            }
            for (Share share : plan.shares()) {
                saved.addKeys(share.restored(), Manifest.runsOf(base, share), file -> readUnlessClosed(files, file));
            }
            return true;
        } catch (CheckpointFiles.Damaged e) {
            throw new Failure(Takeover.explain(e, files, base.number(), advice));
        }
    }

    private ByteBuffer readUnlessClosed(CheckpointFiles files, String file) {
        if (isClosed) {
            throw new CancellationException();
        }
        return files.read(file);
    }

    private static @Nullable MemberCheckpoints find(ProcessorMetaSupplier.Context context) {
        return (MemberCheckpoints) context.hazelcastInstance().getUserContext().get(KEY + context.executionId());
    }

    private static @Nullable DurableNotes findNotes(ProcessorMetaSupplier.Context context) {
        MemberCheckpoints found = find(context);
        return found == null ? null : found.notes;
    }
}
