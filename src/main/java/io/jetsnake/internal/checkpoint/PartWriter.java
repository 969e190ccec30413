package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.Failure;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/** Writes one member's part of one checkpoint, on another thread. Any thread may use it, and no method waits. */
public final class PartWriter {
    private static final int SEGMENT_BYTES = 8 << 20;

    /** Beyond this, processors wait for the disk. */
    private static final int MAX_UNWRITTEN_BYTES = 4 * SEGMENT_BYTES;

    private final CheckpointFiles files;
    private final Executor disk;
    private final IntFunction<String> names;
    private final CompletableFuture<Part> outcome = new CompletableFuture<>();
    private final List<String> segments = new ArrayList<>();
    private final Queue<List<ByteBuffer>> waiting = new ConcurrentLinkedQueue<>();
    private final long[] entries;
    private final long[] keys;
    private List<ByteBuffer> open = new ArrayList<>();
    private long openBytes;
    private long bytes;
    private long unwritten;
    private long waitingSince;
    private boolean isFinished;

    /** The counts are those of each slot. */
    public record Part(List<String> segments, long bytes, List<Long> entries, List<Long> keys) {}

    /**
     * @param disk has one thread
     * @param names names each segment by its index
     */
    public PartWriter(CheckpointFiles files, Executor disk, IntFunction<String> names, int slots) {
        this.files = files;
        this.disk = disk;
        this.names = names;
        this.entries = new long[slots];
        this.keys = new long[slots];
    }

    /** A part that has failed takes anything, and drops it. */
    public synchronized boolean hasRoom() {
        return unwritten < MAX_UNWRITTEN_BYTES || outcome.isDone();
    }

    public synchronized void add(Segments.Block block) {
        if (block.entries() > 0 && !outcome.isDone()) {
            ByteBuffer content = block.finish();
            entries[block.slot()] += block.entries();
            keys[block.slot()] += block.keys();
            open.add(content);
            openBytes += content.remaining();
            if (openBytes >= SEGMENT_BYTES) {
                flush();
            }
        }
    }

    /** No more blocks will come. */
    public synchronized void finish() {
        isFinished = true;
        if (open.isEmpty()) {
            written(0);
        } else {
            flush();
        }
    }

    /** It completes once the finished part is durable, or fails with a {@link Failure}. */
    public CompletableFuture<Part> outcome() {
        return outcome;
    }

    /** For how long the disk has had work without finishing a segment. */
    public synchronized long stalledNanos() {
        return unwritten == 0 ? 0 : System.nanoTime() - waitingSince;
    }

    /** Drops what waits, since a disk that hangs must not keep the data of every checkpoint that has failed behind it. */
    public synchronized void fail(RuntimeException reason) {
        outcome.completeExceptionally(reason);
        waiting.clear();
        open.clear();
    }

    private void flush() {
        String name = names.apply(segments.size());
        long size = openBytes;
        segments.add(name);
        waiting.add(open);
        open = new ArrayList<>();
        openBytes = 0;
        waitingSince = unwritten == 0 ? System.nanoTime() : waitingSince;
        unwritten += size;
        disk.execute(() -> write(name, size));
    }

    private void write(String name, long size) {
        try {
            List<ByteBuffer> content = waiting.poll();
            if (content != null) {
                files.write(name, content);
                written(size);
            }
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private synchronized void written(long size) {
        unwritten -= size;
        bytes += size;
        waitingSince = System.nanoTime();
        if (isFinished && unwritten == 0) {
            outcome.complete(new Part(
                    segments,
                    bytes,
                    LongStream.of(entries).boxed().toList(),
                    LongStream.of(keys).boxed().toList()));
        }
    }
}
