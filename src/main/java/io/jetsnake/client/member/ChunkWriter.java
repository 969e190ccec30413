package io.jetsnake.client.member;

import com.hazelcast.collection.IQueue;
import java.util.ArrayList;
import java.util.List;

/** One of those that put {@link Chunks} into a queue. */
public final class ChunkWriter {
    private static final long QUEUE_BYTES = 8L * Chunks.MAX_BYTES;

    private final IQueue<List<Object>> queue;
    private final int index;
    private final int writers;
    private long written;
    private boolean ended;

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

    /** May be repeated, for a reader that has missed it. */
    public void end() {
        if (!ended || queue.isEmpty()) {
            add(List.of());
        }
        ended = true;
    }

    private void add(List<Object> items) {
        queue.add(new ArrayList<>(List.of(index, writers, written, new ArrayList<>(items))));
    }
}
