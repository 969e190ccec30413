package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.jet.QueuedBytes;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Emits one lane's items. */
public final class QueueSource extends QueueProcessor {
    private static final long POLL_MILLIS = 100;

    private @Nullable ChunkReader reader;
    private @Nullable QueuedBytes queued;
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
    void open(HazelcastInstance hazelcast, int index, int count) {
        if (count != queues.inputLanes()) {
            throw new JetException("a member joined or left as the job started. Run it again");
        }
        reader = new ChunkReader(queues.in(hazelcast, index));
        queued = new QueuedBytes(getOutbox());
    }

    @Override
    public boolean complete() {
        checkLease();
        if (!emitFromTraverser(chunk) || requireNonNull(queued).isFull()) {
            return false;
        }
        List<Object> items = read();
        if (items != null) {
            queued.add(items.size(), Chunks.bytesOf(items));
            chunk = Traversers.traverseIterable(items);
            emitFromTraverser(chunk);
        }
        return requireNonNull(reader).hasEnded();
    }

    private @Nullable List<Object> read() {
        try {
            return requireNonNull(reader).read(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
