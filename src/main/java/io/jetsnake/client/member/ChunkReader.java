package io.jetsnake.client.member;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.collection.IQueue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes {@link Chunks} from a queue, and throws if one is missing or comes twice. */
public final class ChunkReader {
    private final IQueue<List<Object>> queue;
    private final Map<Object, Long> counts = new HashMap<>();
    private final Set<Object> ended = new HashSet<>();
    private int writers = -1;

    public ChunkReader(IQueue<List<Object>> queue) {
        this.queue = queue;
    }

    /** The next chunk's items, or null if none comes in time. */
    public @Nullable List<Object> read(long patienceMillis) throws InterruptedException {
        List<Object> chunk = queue.poll(patienceMillis, MILLISECONDS);
        if (chunk == null) {
            return null;
        }
        Object writer = chunk.get(0);
        writers = (Integer) chunk.get(1);
        if (!counts.getOrDefault(writer, 0L).equals(chunk.get(2))) {
            throw Chunks.lost();
        }
        if (chunk.size() == 3) {
            return List.of();
        }
        List<Object> items = Chunks.unpacked(chunk.subList(3, chunk.size()));
        if (items.isEmpty()) {
            ended.add(writer);
        } else {
            counts.merge(writer, 1L, Long::sum);
        }
        return items;
    }

    /** Whether every writer's end has been read. */
    public boolean hasEnded() {
        return ended.size() == writers;
    }
}
