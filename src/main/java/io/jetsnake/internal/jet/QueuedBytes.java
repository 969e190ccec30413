package io.jetsnake.internal.jet;

import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.Outbox;
import io.jetsnake.internal.hazelcast.OutboxQueues;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntSupplier;

/**
 * Bounds the bytes that wait in the queues behind a processor. Jet counts items, and a thousand large ones fill a heap.
 *
 * <p>A queue gives up its oldest items first, so what it holds is the latest that were emitted.
 */
public final class QueuedBytes {
    private static final String ARGUMENT = "jetsnake.queuedBytes";
    /** The next processor may have as much again in its inbox. */
    private static final long MAX_BYTES = 4 << 20;

    private record Emitted(int items, long bytes) {}

    private final IntSupplier queuedItems;
    private final Deque<Emitted> latest = new ArrayDeque<>();
    private long items;
    private long bytes;

    public QueuedBytes(Outbox outbox) {
        this.queuedItems = OutboxQueues.queuedItems(outbox);
    }

    /** Has the job's Python stages keep to the bound. */
    public static JobConfig wantedBy(JobConfig job) {
        return job.setArgument(ARGUMENT, true);
    }

    static boolean isWantedBy(JobConfig job) {
        return Boolean.TRUE.equals(job.getArgument(ARGUMENT));
    }

    /** These are emitted before the next {@link #isFull}. */
    public void add(int count, long size) {
        // Joined, so that a trickle of small items does not make a long list.
        Emitted last =
                latest.isEmpty() || latest.getLast().bytes >= MAX_BYTES / 64 ? new Emitted(0, 0) : latest.removeLast();
        latest.add(new Emitted(last.items + count, last.bytes + size));
        items += count;
        bytes += size;
    }

    public boolean isFull() {
        if (bytes <= MAX_BYTES) {
            return false;
        }
        int queued = queuedItems.getAsInt();
        while (!latest.isEmpty() && items - latest.element().items >= queued) {
            Emitted taken = latest.remove();
            items -= taken.items;
            bytes -= taken.bytes;
        }
        return bytes > MAX_BYTES;
    }
}
