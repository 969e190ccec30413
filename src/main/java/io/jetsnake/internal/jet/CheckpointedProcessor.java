package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Segments;
import io.jetsnake.internal.hazelcast.OutboxQueues;
import io.jetsnake.internal.hazelcast.SnapshotCodec;
import io.jetsnake.internal.hazelcast.Wrapper;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Has a processor save into the job's checkpoints, and restores it from those before any other call. Jet's own snapshots stay
 * empty. The processor hears that a snapshot has succeeded only once the checkpoint is committed.
 */
final class CheckpointedProcessor extends Wrapper {
    private static final int ENTRIES_AT_ONCE = 1024;

    /** As Jet's own outbox does, it ends a cooperative call by refusing an entry. */
    private static final int MAX_ENTRIES_PER_CALL = 2048;

    private final MemberCheckpoints checkpoints;
    private final SnapshotCodec codec;
    private final int slot;
    private final Share share;
    private final boolean commits;
    private final @Nullable KeyedProcessor keyed;
    private final ChangeOutbox changes;

    private Queue<Queue<byte[]>> unrestored = new ArrayDeque<>();
    private Inbox restoring = SnapshotCodec.inboxOf(List.of());
    private boolean isReady;

    private long count;
    private MemberCheckpoints.@Nullable Attempt attempt;
    private Segments.@Nullable Block block;
    private int entriesInCall;
    private boolean awaitsPrepare;

    CheckpointedProcessor(Processor processor, MemberCheckpoints checkpoints, int slot) {
        super(processor);
        this.checkpoints = checkpoints;
        this.codec = checkpoints.codec;
        this.slot = slot;
        this.share = checkpoints.plan.shares().get(slot);
        this.commits = commits();
        this.keyed = innermost() instanceof KeyedProcessor own ? own : null;
        this.changes = new ChangeOutbox(slot);
        checkpoints.join(this);
    }

    @Override
    protected Outbox wrapOutbox(Outbox outbox) {
        return new SavingOutbox(outbox);
    }

    /** Jet lets this take its time. And a file sink of Jet's that is closed before its restore deletes its pending files. */
    @Override
    protected void initWrapper(Outbox outbox, Context context) {
        if (keyed != null) {
            keyed.saveChangesTo(changes, checkpoints.saved().takeKeys(share.restored(), context.processorPartitions()));
        }
        // A processor that finishes a restore without any entries may take its own initial values for restored ones.
        isReady = share.restored() < 0;
        if (!isReady) {
            unrestored = checkpoints.saved().take(share.restored(), context.processorPartitions());
            for (boolean goesOn = true; goesOn; ) {
                goesOn = restoreSome();
            }
        }
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        if (isReady()) {
            super.process(ordinal, inbox);
        }
    }

    @Override
    public boolean tryProcess() {
        return isReady() ? super.tryProcess() : keyed != null; // A barrier may come in meanwhile.
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return isReady() && super.tryProcessWatermark(watermark);
    }

    @Override
    public boolean tryProcessWatermark(int ordinal, Watermark watermark) {
        return isReady() && super.tryProcessWatermark(ordinal, watermark);
    }

    @Override
    public boolean completeEdge(int ordinal) {
        return isReady() && super.completeEdge(ordinal);
    }

    @Override
    public boolean complete() {
        boolean isComplete = isReady() && super.complete();
        if (isComplete) {
            checkpoints.leave(this);
        }
        return isComplete;
    }

    @Override
    public boolean saveToSnapshot() {
        if (awaitsPrepare) {
            throw new JetException("A job with checkpoints exports no snapshots. Copy one of its checkpoints");
        }
        attempt = attempt == null ? checkpoints.attempt(++count) : attempt;
        changes.begin(attempt);
        entriesInCall = 0;
        awaitsPrepare = (maySaveEarly() || isReady()) && super.saveToSnapshot();
        return awaitsPrepare;
    }

    @Override
    public boolean snapshotCommitPrepare() {
        awaitsPrepare = false;
        entriesInCall = 0;
        if (!super.snapshotCommitPrepare()) {
            return false;
        }
        handOver();
        checkpoints.hasSaved(requireNonNull(attempt), this);
        return true;
    }

    @Override
    public boolean snapshotCommitFinish(boolean success) {
        MemberCheckpoints.Attempt own = requireNonNull(attempt);
        if (commits
                && !(own.verdict.isDone()
                        && super.snapshotCommitFinish(!own.verdict.join().id().isEmpty()))) {
            return false;
        }
        checkpoints.hasSettled(own, this);
        attempt = null;
        return true;
    }

    /** That of Jet's own snapshot, which is empty. */
    @Override
    public boolean finishSnapshotRestore() {
        return true;
    }

    /** One that is still taking in its keys has changed none. So the first snapshot, and the wait for the next, begin at once. */
    private boolean maySaveEarly() {
        return keyed != null && keyed.isTakingKeysIn() && !changes.needsAllKeys();
    }

    private boolean isReady() {
        if (!isReady) {
            restoreSome();
            isReady = restoring.isEmpty() && unrestored.isEmpty() && super.finishSnapshotRestore();
        }
        return isReady;
    }

    /** Returns whether the processor has taken all that it was given, and there is more. */
    private boolean restoreSome() {
        if (restoring.isEmpty()) {
            restoring = SnapshotCodec.inboxOf(nextEntries());
        }
        if (!restoring.isEmpty()) {
            super.restoreFromSnapshot(restoring);
        }
        return restoring.isEmpty() && !unrestored.isEmpty();
    }

    private List<Object> nextEntries() {
        List<Object> entries = new ArrayList<>();
        try {
            while (entries.size() < ENTRIES_AT_ONCE && !unrestored.isEmpty()) {
                Queue<byte[]> run = unrestored.element();
                if (run.isEmpty()) {
                    unrestored.remove();
                } else {
                    entries.add(Util.entry(codec.read(run.remove()), codec.read(run.remove())));
                }
            }
        } catch (HazelcastSerializationException e) {
            throw new JetException("The state of '" + share.slot().label() + "' in the checkpoint cannot be read: "
                    + e.getMessage() + ". Keep its classes compatible, as with a serialVersionUID, or give the stage"
                    + " another name and drop this state");
        }
        return entries;
    }

    private void handOver() {
        if (block != null) {
            requireNonNull(attempt).part.add(block);
            block = null;
        }
    }

    private final class SavingOutbox implements OutboxQueues.Forwarding {
        private final Outbox target;

        SavingOutbox(Outbox target) {
            this.target = target;
        }

        @Override
        public Outbox target() {
            return target;
        }

        @Override
        public boolean offerToSnapshot(Object key, Object value) {
            if (entriesInCall++ >= MAX_ENTRIES_PER_CALL
                    || (block == null && !requireNonNull(attempt).part.hasRoom())) {
                return false;
            }
            block = block == null ? new Segments.Block(slot) : block;
            block.add(key instanceof BroadcastKey, codec.write(key), codec.write(value));
            if (block.isFull()) {
                handOver();
            }
            return true;
        }

        @Override
        public int bucketCount() {
            return target.bucketCount();
        }

        @Override
        public boolean offer(int ordinal, Object item) {
            return target.offer(ordinal, item);
        }

        @Override
        public boolean offer(int[] ordinals, Object item) {
            return target.offer(ordinals, item);
        }

        @Override
        public boolean offer(Object item) {
            return target.offer(item);
        }

        @Override
        public boolean hasUnfinishedItem() {
            return target.hasUnfinishedItem();
        }
    }
}
