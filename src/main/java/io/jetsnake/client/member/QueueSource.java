package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.Processor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Emits one lane's items. A process learns late of a member that has joined or left, so there may be more lanes than
 * processors, or fewer. Then each reads several in turn, or none.
 */
public final class QueueSource extends QueueProcessor {
    private static final long POLL_MILLIS = 100;

    private final Deque<ChunkReader> readers = new ArrayDeque<>();

    private Traverser<Object> chunk = Traversers.empty();

    /** Makes one for each lane. */
    public record Factory(Queues queues) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new QueueSource(queues);
        }
    }

    private QueueSource(Queues queues) {
        super(queues);
    }

    @Override
    protected void open(Context context) {
        int count = context.totalParallelism();
        if (count != queues.inputLanes()
                && queues.outputLanes() > 1) { // Results have to come back in their items' lanes.

            throw new JetException("a member joined or left as the job started. Run it again");
        }
        for (int lane = context.globalProcessorIndex(); lane < queues.inputLanes(); lane += count) {
            readers.add(new ChunkReader(queues.in(member(), lane)));
        }
    }

    @Override
    public boolean complete() {
        checkLease();
        if (!emitFromTraverser(chunk) || queued().isFull()) {
            return false;
        }
        ChunkReader reader = readers.poll();
        if (reader == null) {
            return true;
        }
        List<Object> items = read(reader);
        if (items != null) {
            queued().add(items.size(), Chunks.bytesOf(items));
            chunk = Traversers.traverseIterable(items);
            emitFromTraverser(chunk);
        }
        if (!reader.hasEnded()) {
            readers.add(reader);
        }
        return readers.isEmpty();
    }

    private @Nullable List<Object> read(ChunkReader reader) {
        try {
            return reader.read(readers.isEmpty() ? POLL_MILLIS : 1);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
