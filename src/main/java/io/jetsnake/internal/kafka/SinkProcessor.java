package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Watermark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Writes items to a topic. For exactly once, it has one transaction open at a time. A snapshot holds where that one's records
 * lie, and the processor takes no more items until it has heard whether to commit.
 */
final class SinkProcessor extends AbstractProcessor {
    private static final BroadcastKey<String> TRANSACTION = BroadcastKey.broadcastKey("jetsnake.kafka.transaction");

    /** With the client's own small batches, a sink's requests would take more of a member's cores than its records. */
    private static final int BATCH_BYTES = 128 << 10;

    private static final int LINGER_MILLIS = 10;

    /** The default for a request, and about that for a topic. */
    private static final int KAFKAS_LIMIT = 1 << 20;

    /** Half of the producer's default buffer. */
    private static final int MAX_REQUEST_BYTES = 16 << 20;

    private final SinkSupplier.Shared shared;
    private final SinkThread thread;
    private final List<Transaction> restored = new ArrayList<>();

    private @Nullable Context context;
    private @Nullable Recovery recovery;
    private @Nullable TopicWriter writer;
    private byte @Nullable [] unsaved;
    private boolean awaitsDecision;

    /** Until it has, snapshots do not wait for the brokers. Jet cancels a job whose initial snapshot fails. */
    private boolean hasRecords;

    /** The rest belong to the sink's thread while that has a task. */
    private final Map<String, Object> producerDefaults = new HashMap<>();

    private volatile @Nullable RecordEncoder encoder;
    private @Nullable Transaction flushed;

    SinkProcessor(SinkSupplier.Shared shared) {
        this.shared = shared;
        this.thread = new SinkThread(shared.errors());
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    protected void init(Context given) {
        context = given;
        recovery = new Recovery(shared, given, thread);
    }

    @Override
    protected void restoreFromSnapshot(Object key, Object stored) {
        restored.add(Transaction.read((byte[]) stored));
        hasRecords = true;
    }

    @Override
    public boolean tryProcess() {
        try {
            started().throwIfFailed();
        } catch (KafkaException e) {
            throw shared.errors().of(e);
        }
        thread.throwIfFailed();
        return true;
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return true;
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        TopicWriter out = started();
        if (!awaitsDecision && thread.isIdle()) {
            List<Object> items = new ArrayList<>(inbox.size());
            inbox.drainTo(items);
            hasRecords = true;
            thread.begin(
                    () -> items.forEach(item -> out.send(requireNonNull(encoder).encode(item))));
        }
    }

    @Override
    public boolean saveToSnapshot() {
        started();
        if (unsaved == null && hasRecords) {
            if (!thread.finish("flush", this::flush)) {
                return false;
            }
            unsaved = flushed == null ? null : flushed.write();
        }
        unsaved = unsaved == null || tryEmitToSnapshot(TRANSACTION, unsaved) ? null : unsaved;
        return unsaved == null;
    }

    @Override
    public boolean snapshotCommitPrepare() {
        awaitsDecision = hasRecords && shared.idPrefix() != null;
        return true;
    }

    /** After a snapshot that has failed, the transaction stays open for the next. */
    @Override
    public boolean snapshotCommitFinish(boolean success) {
        awaitsDecision = awaitsDecision && success && !thread.finish("commit", this::commit);
        return !awaitsDecision;
    }

    @Override
    public boolean complete() {
        started();
        return !awaitsDecision
                && thread.finish("end", () -> {
                    flush();
                    commit();
                });
    }

    @Override
    public void close() throws InterruptedException {
        thread.close(writer == null ? () -> {} : writer::close);
        RecordEncoder opened = encoder;
        if (opened != null) {
            opened.close();
        }
    }

    /** Jet has no call for the moment after the restore that it makes in every execution. */
    private TopicWriter started() {
        if (writer == null) {
            int index = requireNonNull(context).globalProcessorIndex();
            TopicWriter made = new TopicWriter(
                    () -> shared.newProducer(index, producerDefaults, Map.of()), shared.idPrefix() != null);
            writer = made;
            thread.begin(() -> start(made));
        }
        return writer;
    }

    private void start(TopicWriter out) {
        try (TopicAdmin admin = new TopicAdmin(shared.clients(), thread)) {
            OptionalLong limit = admin.maxMessageBytes(shared.topic());
            Map<String, Object> given = shared.properties();
            // The user's own bounds might be at odds with these. A batch over the topic's limit is never taken.
            if (Stream.of("delivery.timeout.ms", "buffer.memory", "max.request.size")
                    .noneMatch(given::containsKey)) {
                producerDefaults.put("max.request.size", MAX_REQUEST_BYTES);
                if (limit.orElse(0) >= BATCH_BYTES) {
                    producerDefaults.putAll(Map.of("batch.size", BATCH_BYTES, "linger.ms", LINGER_MILLIS));
                }
            }
            Object request = given.getOrDefault(
                    "max.request.size", producerDefaults.getOrDefault("max.request.size", KAFKAS_LIMIT));
            long maxBytes = Math.min(
                    limit.orElse(KAFKAS_LIMIT),
                    Long.parseLong(String.valueOf(request).strip()));
            encoder = shared.encoders()
                    .open(new RecordEncoder.Target(shared.topic(), given, maxBytes, shared.clients()::warnNowAndThen));
            if (shared.idPrefix() != null) {
                requireNonNull(recovery).run(admin, restored, out);
            }
        }
    }

    private void flush() {
        requireNonNull(writer).flush();
        flushed = writer.openTransaction(
                UUID.randomUUID().toString(), requireNonNull(context).globalProcessorIndex());
    }

    private void commit() {
        requireNonNull(writer).commit();
        if (flushed != null) {
            requireNonNull(recovery).noteCommit(flushed);
        }
    }
}
