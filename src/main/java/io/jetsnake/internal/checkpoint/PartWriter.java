package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Writes one member's part of one checkpoint, on another thread. Any thread may use it, and no method waits. */
public final class PartWriter {
    static final int SEGMENT_BYTES = 8 << 20;

    /** Beyond this, processors wait for the disk. */
    private static final int MAX_UNWRITTEN_BYTES = 4 * SEGMENT_BYTES;

    private final CheckpointFiles files;
    private final Executor disk;
    private final IntFunction<String> names;
    private final CompletableFuture<Part> outcome = new CompletableFuture<>();
    private final List<String> segments = new ArrayList<>();
    private final Queue<Supplier<List<ByteBuffer>>> waiting = new ConcurrentLinkedQueue<>();
    private final Part.Tally[] tallies;
    private final Map<Integer, KeyChanges> openRuns = new HashMap<>();
    private final List<ByteBuffer> open = new ArrayList<>();
    private long openBytes;
    private long bytes;
    private int fileCount;
    private long unwritten;
    private long waitingSince;
    private boolean isFinished;

    /**
     * @param disk has one thread
     * @param names names each file by its index
     */
    public PartWriter(CheckpointFiles files, Executor disk, IntFunction<String> names, int slots) {
        this.files = files;
        this.disk = disk;
        this.names = names;
        this.tallies = new Part.Tally[slots];
        Arrays.fill(tallies, Part.Tally.NONE);
    }

    /** A part that has failed takes anything, and drops it. */
    public synchronized boolean hasRoom() {
        return unwritten < MAX_UNWRITTEN_BYTES || outcome.isDone();
    }

    public synchronized void add(Segments.Block block) {
        if (block.entries() > 0 && !outcome.isDone()) {
            ByteBuffer content = block.finish();
            count(block.slot(), new Part.Tally(block.entries(), block.keys(), 0, List.of()));
            open.add(content);
            openBytes += content.remaining();
            if (openBytes >= SEGMENT_BYTES) {
                flushBlocks();
            }
        }
    }

    public synchronized void add(int slot, KeyChanges changes) {
        if (changes.bytes() > 0 && !outcome.isDone()) {
            KeyChanges run = openRuns.computeIfAbsent(slot, unused -> new KeyChanges());
            run.addAll(changes);
            if (run.bytes() >= SEGMENT_BYTES) {
                flushRun(slot, run);
                openRuns.remove(slot);
            }
        }
    }

    /** For a processor that saves only its changes: all the keys that it has, and the bytes of those and their states. */
    public synchronized void countKeys(int slot, long keys, long size) {
        count(slot, new Part.Tally(0, keys, size + keys * Run.ENTRY_HEAD, List.of()));
    }

    /** No more blocks or changes will come. */
    public synchronized void finish() {
        openRuns.forEach(this::flushRun);
        openRuns.clear();
        if (!open.isEmpty()) {
            flushBlocks();
        }
        isFinished = true;
        written(0);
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
        openRuns.clear();
    }

    private void count(int slot, Part.Tally more) {
        tallies[slot] = tallies[slot].plus(more);
    }

    private void flushBlocks() {
        List<ByteBuffer> blocks = List.copyOf(open);
        segments.add(enqueue(() -> blocks, openBytes));
        bytes += openBytes;
        open.clear();
        openBytes = 0;
    }

    /** The disk's thread does the sorting, so that items flow meanwhile. */
    private void flushRun(int slot, KeyChanges run) {
        String name = enqueue(() -> List.of(run.sorted()), run.bytes());
        count(slot, new Part.Tally(0, 0, 0, List.of(new Run(List.of(name), run.bytes()))));
    }

    private String enqueue(Supplier<List<ByteBuffer>> content, long size) {
        String name = names.apply(fileCount++);
        waiting.add(content);
        waitingSince = unwritten == 0 ? System.nanoTime() : waitingSince;
        unwritten += size;
        disk.execute(() -> write(name, size));
        return name;
    }

    private void write(String name, long size) {
        try {
            Supplier<List<ByteBuffer>> content = waiting.poll();
            if (content != null) {
                files.write(name, content.get());
                written(size);
            }
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private synchronized void written(long size) {
        unwritten -= size;
        waitingSince = size > 0 ? System.nanoTime() : waitingSince;
        if (isFinished && unwritten == 0) {
            outcome.complete(new Part(segments, bytes, List.of(tallies)));
        }
    }
}
