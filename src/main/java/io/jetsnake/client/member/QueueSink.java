package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.jet.KeyedItem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a stage's outputs into a lane, as fast as the process takes them from there. */
public final class QueueSink extends QueueProcessor {
    private final List<Object> pending = new ArrayList<>();
    private long pendingBytes;
    private @Nullable ChunkWriter writer;

    /** Makes one for each lane, or several that share the only one. */
    public record Factory(Queues queues) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new QueueSink(queues);
        }
    }

    private QueueSink(Queues queues) {
        super(queues);
    }

    @Override
    protected void open(Context context) {
        int index = context.globalProcessorIndex();
        int lanes = queues.outputLanes();
        writer = new ChunkWriter(queues.out(member(), index % lanes), index, context.totalParallelism() / lanes);
    }

    @Override
    public boolean tryProcess() {
        checkLease();
        requireNonNull(writer).heartbeat();
        if (!pending.isEmpty() && requireNonNull(writer).hasRoom(pendingBytes)) {
            writer.write(pending);
            pending.clear();
            pendingBytes = 0;
        }
        return pending.isEmpty();
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        while (!inbox.isEmpty() && !Chunks.isFull(pending.size(), pendingBytes)) {
            // The process still has the inputs, so they need not travel back.
            Object outcome = Surrogates.outcomeOf(KeyedItem.payloadOf(inbox.poll()));
            pending.add(outcome);
            pendingBytes += Chunks.bytesOf(outcome);
        }
        tryProcess();
    }

    @Override
    public boolean complete() {
        if (!tryProcess()) {
            return false;
        }
        requireNonNull(writer).end();
        // The job stays until then, since only it could remove the results of a process that is killed.
        return queues.areResultsReceived(member());
    }
}
