package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.partition.PartitionService;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.HeapGuard;
import io.jetsnake.internal.hazelcast.JetEvents;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.state.KeyedOperator;
import io.jetsnake.internal.state.KeyedOperator.Firing;
import io.jetsnake.internal.state.Snapshots;
import io.jetsnake.internal.state.StoredKey;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The processor of a stateful stage. It ties a {@link KeyedOperator} to Jet's calls. */
final class KeyedProcessor extends WorkerProcessor implements KeyedOperator.Outlet, Snapshots.Sink {
    private static final BroadcastKey<String> CLOCKS = BroadcastKey.broadcastKey("jetsnake.clocks");

    /** A snapshot's copy of a key has a backup on another member, for which this one keeps one in turn. */
    private static final int COPIES_IN_A_SNAPSHOT = 2;

    private static final int KEYS_RESTORED_AT_ONCE = 8192;

    private static final String MORE_HEAP = "Give the members more heap with -Xmx in JAVA_OPTS, or add members. To keep"
            + " fewer keys, clear them in the handler, or give the state a time to live";

    private final HeapGuard heap = new HeapGuard("the state", MORE_HEAP);
    private final HeapGuard snapshotHeap = new HeapGuard("the state", MORE_HEAP);
    private final KeyedOperator operator;
    private final boolean timestamped;
    private final boolean restores;
    private final boolean isCheckpointed;
    private final @Nullable StateAnswers answers;
    private final BitSet partitions = new BitSet();
    private final Queue<Runnable> reads = new ConcurrentLinkedQueue<>();
    private @Nullable PartitionService partitionService;
    private @Nullable CarefulOutbox outbox;
    private @Nullable ChangeOutbox changes;
    private SavedEntries.@Nullable Keys unrestored;
    private long savedBytes;
    private long lastSavedBytes;
    private boolean inputWaiting;
    private boolean completed;

    private boolean awaitsInitialState;
    private boolean hasInitialState;

    /**
     * @param restores false if the input starts over, whatever the snapshot has
     * @param isCheckpointed whether an initial state comes only if it is due. Otherwise it comes in every execution.
     */
    KeyedProcessor(Stage stage, int index, boolean restores, boolean isCheckpointed, @Nullable StateAnswers answers) {
        super(stage, index);
        this.timestamped = stage.settings().get(Setting.TIME_MODE) == TimeMode.EVENT;
        this.restores = restores;
        this.isCheckpointed = isCheckpointed;
        this.answers = answers;
        this.awaitsInitialState = stage.settings().get(Setting.HAS_INITIAL_STATE);
        this.operator = new KeyedOperator(
                stage.settings(),
                state -> stage.workers().channel(index, state),
                new Meter(registry),
                this,
                inputOf(stage.settings()),
                this::isOurs,
                System::currentTimeMillis);
    }

    @Override
    public void init(Outbox outbox, Context context) {
        this.outbox = new CarefulOutbox(outbox);
        this.partitionService = context.hazelcastInstance().getPartitionService();
        Arrays.stream(context.processorPartitions()).forEach(partitions::set);
        if (answers != null) {
            answers.add(this);
        }
    }

    /**
     * In a job with checkpoints, its changed keys go there and not to Jet's outbox. It takes the saved ones in as it finishes its
     * restore. Meanwhile it can already save a snapshot that needs only changes.
     */
    void saveChangesTo(ChangeOutbox target, SavedEntries.Keys saved) {
        changes = target;
        unrestored = saved.count() == 0 ? null : saved;
        operator.snapshots().saveChangesOnly(saved.count());
    }

    boolean isTakingKeysIn() {
        return unrestored != null;
    }

    /** Gets a key's stored value after the last batch that was answered. Any thread may ask. */
    Future<@Nullable Object> read(byte[] key) {
        CompletableFuture<@Nullable Object> value = new CompletableFuture<>();
        reads.add(() -> value.complete(operator.valueOf(key)));
        return value;
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        try {
            advance(Firing.NONE, false);
            if (awaitsInitialState) {
                takeInitialState(inbox);
                return;
            }
            for (Object item;
                    (item = inbox.peek()) != null
                            && operator.offer(
                                    KeyedItem.payloadOf(item), JetEvents.timestampOf(item, KeyedOperator.NO_TIME)); ) {
                inbox.remove();
                operator.fire(Firing.ALL);
            }
            inputWaiting = !inbox.isEmpty();
            track();
        } catch (Failure e) {
            throw stage.explained(e);
        }
    }

    @Override
    public boolean tryProcess() {
        boolean holds = idleGuard.holdsInput();
        boolean allTaken = explaining(
                () -> advance(awaitsInitialState ? Firing.NONE : holds ? Firing.EVENT_TIME : Firing.ALL, holds));
        return takesInput(allTaken, timestamped, requireNonNull(outbox));
    }

    /** On a quiet stream, Jet's message that it is idle may follow at once, and must not overtake this or its timers. */
    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        operator.offerWatermark(watermark.timestamp());
        boolean isQuiet = !operator.hasItems();
        return explaining(() -> advance(Firing.EVENT_TIME, isQuiet)) && (!isQuiet || operator.isCaughtUp());
    }

    @Override
    public boolean completeEdge(int ordinal) {
        if (awaitsInitialState) {
            awaitsInitialState = false;
            operator.endInitialState();
        } else {
            operator.endInput();
        }
        return true;
    }

    @Override
    public boolean complete() {
        boolean wasCompleted = completed;
        completed = explaining(operator::complete); // The worker closes only while it is polled.
        track();
        if (completed && !wasCompleted && operator.timers() > 0) {
            stage.logs()
                    .warning("The input has ended, so " + operator.timers() + " processing-time timers will not fire.");
        }
        return completed && explaining(operator::finish) && finishPlugin();
    }

    @Override
    public boolean saveToSnapshot() {
        if (unrestored != null) {
            return operator.snapshots().saveUnchanged(this, unrestored.count(), unrestored.bytes());
        }
        boolean saved = completed || explaining(() -> operator.save(this));
        if (saved) {
            lastSavedBytes = savedBytes;
            savedBytes = 0;
        }
        track();
        return saved;
    }

    @Override
    public void restoreFromSnapshot(Inbox inbox) {
        try {
            for (Object item; (item = inbox.poll()) != null; ) {
                if (restores) {
                    restore((Map.Entry<?, ?>) item);
                    heap.holds(operator.heapBytes());
                }
            }
        } catch (Failure e) {
            throw stage.explained(e);
        }
    }

    @Override
    public boolean finishSnapshotRestore() {
        if (unrestored != null && !explaining(this::restoreSomeKeys)) {
            return false;
        }
        unrestored = null;
        operator.finishRestore();
        return true;
    }

    @Override
    public boolean offer(@Nullable Object input, Object output, long timestamp) {
        Object result = wrapped(input, output, operator.version());
        byte[] key = carriesKeys ? operator.emittingKey() : null;
        result = key == null ? result : new KeyedItem(key, result);
        return requireNonNull(outbox).offer(timestamped ? JetEvents.withTimestamp(result, timestamp) : result);
    }

    @Override
    public boolean offerWatermark(long watermark) {
        return requireNonNull(outbox).offer(new Watermark(watermark));
    }

    @Override
    public boolean offerKey(byte[] key, byte @Nullable [] state) {
        if (changes != null) {
            return changes.offer(key, state);
        }
        snapshotHeap.holds(COPIES_IN_A_SNAPSHOT * (lastSavedBytes + savedBytes));
        boolean taken = requireNonNull(outbox).offerToSnapshot(key, requireNonNull(state));
        savedBytes += taken ? key.length + state.length : 0;
        return taken;
    }

    @Override
    public boolean needsAllKeys() {
        return requireNonNull(changes).needsAllKeys();
    }

    @Override
    public void endKeys(long keys, long bytes) {
        if (changes != null) {
            changes.end(keys, bytes);
        }
    }

    @Override
    public boolean offerClocks(long[] clocks) {
        return requireNonNull(outbox).offerToSnapshot(CLOCKS, clocks);
    }

    private void restore(Map.Entry<?, ?> entry) {
        if (entry.getKey() instanceof byte[] key && entry.getValue() instanceof byte[] state) {
            operator.snapshots().restoreKey(key, state);
        } else if (entry.getKey() instanceof BroadcastKey && entry.getValue() instanceof long[] clocks) {
            operator.snapshots().restoreClocks(clocks);
            hasInitialState = !isCheckpointed;
        } else {
            throw new Failure(
                    "the snapshot has another kind of stage under this name. Give this one another with setName");
        }
    }

    /** Returns true once it has all. */
    private boolean restoreSomeKeys() {
        Queue<Queue<byte[]>> queues = requireNonNull(unrestored).queues();
        for (int left = KEYS_RESTORED_AT_ONCE; left > 0 && !queues.isEmpty(); left--) {
            Queue<byte[]> keys = queues.element();
            if (keys.isEmpty()) {
                queues.remove();
            } else {
                operator.snapshots().restoreUnchanged(keys.remove(), keys.remove());
                heap.holds(operator.heapBytes());
            }
        }
        return queues.isEmpty();
    }

    private void takeInitialState(Inbox inbox) {
        for (Object item; (item = inbox.peek()) != null; inbox.remove()) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
            if (!hasInitialState
                    && !operator.offerInitial(StoredKey.read((byte[]) entry.getKey(), (byte[]) entry.getValue()))) {
                return;
            }
        }
    }

    private boolean advance(Firing firing, boolean flush) {
        boolean allTaken = operator.advance(firing, flush);
        heap.holds(operator.heapBytes());
        track();
        // Timers do not count as progress: the source may go idle while a long run of them is due.
        boolean busy = timestamped && operator.isBusy();
        idleGuard.observe(busy, operator.emittedItems());
        stallWarning.observe(busy || (timestamped && inputWaiting), operator.emitted());
        return allTaken;
    }

    private void track() {
        track(operator.acceptedItems(), operator.emittedItems());
        for (Runnable read; !awaitsInitialState && (read = reads.poll()) != null; ) {
            read.run();
        }
    }

    boolean isOurs(byte[] key) {
        return partitions.get(requireNonNull(partitionService).getPartition(key).getPartitionId());
    }
}
