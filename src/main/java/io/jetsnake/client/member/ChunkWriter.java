package io.jetsnake.client.member;

import com.hazelcast.collection.IQueue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of those that put {@link Chunks} into a queue. */
public final class ChunkWriter {
    private static final long QUEUE_BYTES = 8L * Chunks.MAX_BYTES;

    private static final long HEARTBEAT_NANOS = 1_000_000_000;

    private final IQueue<List<Object>> queue;
    private final int index;
    private final int writers;
    private long written;
    private boolean ended;
    private long lastActive = System.nanoTime();

    public ChunkWriter(IQueue<List<Object>> queue, int index, int writers) {
        this.queue = queue;
        this.index = index;
        this.writers = writers;
    }

    /** The larger a chunk is, the fewer it may follow. One that is over the queue's bound waits until that is empty. */
    public boolean hasRoom(long bytes) {
        int waiting = queue.size();
        return waiting == 0 || (waiting + 1) * Math.max(bytes, Chunks.MAX_BYTES) <= QUEUE_BYTES;
    }

    public void write(List<Object> items) {
        add(items);
        written++;
    }

    public void end() {
        if (!ended) {
            add(List.of());
            ended = true;
        }
    }

    /** Repeats the count now and then, and the end. A reader whose queue was cleared would otherwise wait for ever. */
    public void heartbeat() {
        if (System.nanoTime() - lastActive > HEARTBEAT_NANOS) {
            lastActive = System.nanoTime();
            if ((ended || written > 0) && queue.isEmpty()) {
                add(ended ? List.of() : null);
            }
        }
    }

    private void add(@Nullable List<Object> items) {
        List<Object> chunk = new ArrayList<>(List.of(index, writers, written));
        if (items != null) {
            chunk.addAll(Chunks.packed(items));
        }
        queue.add(chunk);
        lastActive = System.nanoTime();
    }
}
