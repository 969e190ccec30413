package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.wire.ProtocolException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that the member and one worker have both mapped. A batch of middling size goes through one of its slots, and its
 * results come back through the same; the socket then carries only a {@code SHARED} frame that points there.
 *
 * <p>Slots are used in turn. Since batches are answered in order and there is a slot for each in flight, it is free.
 *
 * <p>At the first batch that is too large for those, the file gets a few large slots, which take no results.
 */
final class SharedMemory implements AutoCloseable {
    static final int SLOTS = 8;

    /** These two are in {@code sharing.py} as well. */
    private static final int SLOT_SIZE = 256 << 10;

    private static final int MIN_SIZE = 8 << 10;

    /** No more batches of over {@link #SLOT_SIZE} can be in flight. */
    private static final int LARGE_SLOTS = InFlight.MAX_BYTES / SLOT_SIZE;

    private static final int LARGE_SLOT_SIZE = 5 << 20;

    private final RandomAccessFile file;
    private final Slots small;
    private @Nullable Slots large;
    private boolean mayGrow = true;
    private byte[] received = new byte[0];

    SharedMemory(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
        try {
            file.setLength(0);
            small = new Slots(SLOTS, SLOT_SIZE);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /**
     * For when the worker is gone and nothing will be read or offered any more. Only the garbage collector unmaps the
     * file, and until then removing it would not free its space, so it is emptied.
     */
    @Override
    public void close() {
        try (file) {
            if (file.getChannel().isOpen()) {
                file.setLength(0);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The frame to write to the socket for this {@code BATCH} frame. */
    ByteBuffer offer(ByteBuffer frame) {
        int size = frame.limit() - FrameType.HEADER_SIZE;
        Slots slots = size < MIN_SIZE || size > LARGE_SLOT_SIZE ? null : size <= SLOT_SIZE ? small : largeSlots();
        if (slots == null) {
            return frame;
        }
        long offset = slots.put(frame, size);
        return ByteBuffer.allocate(FrameType.HEADER_SIZE + 2 * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(PickleWriter.header(FrameType.SHARED, 2 * Long.BYTES))
                .putLong(offset)
                .putLong(size)
                .flip();
    }

    /** The {@code RESULTS} frame that a {@code SHARED} one stands for. It holds until the next call. */
    Frame resolve(Frame pointer) {
        long offset = pointer.nextLong();
        long size = pointer.nextLong();
        if (size < 0 || size > SLOT_SIZE || offset < 0 || offset > small.memory.capacity() - size) {
            throw new ProtocolException("results outside the shared memory");
        }
        received = received.length < size ? new byte[SLOT_SIZE] : received;
        small.memory.get((int) offset, received, 0, (int) size);
        return new Frame(
                FrameType.RESULTS, ByteBuffer.wrap(received, 0, (int) size).order(ByteOrder.LITTLE_ENDIAN));
    }

    /** Null if the disk has no room for them. The socket then serves. */
    private @Nullable Slots largeSlots() {
        if (mayGrow) {
            mayGrow = false;
            try {
                large = new Slots(LARGE_SLOTS, LARGE_SLOT_SIZE);
            } catch (IOException e) {
                large = null;
            }
        }
        return large;
    }

    private final class Slots {
        final ByteBuffer memory;
        private final long start;
        private final int size;
        private int next;

        /** They are written out, because touching a hole in a mapped file on a full disk would be a crash. */
        Slots(int count, int size) throws IOException {
            this.start = file.length();
            this.size = size;
            byte[] zeros = new byte[SLOT_SIZE];
            try {
                for (int left = count * size; left > 0; left -= zeros.length) {
                    file.write(zeros);
                }
            } catch (IOException e) {
                file.setLength(start);
                throw e;
            }
            this.memory = file.getChannel().map(FileChannel.MapMode.READ_WRITE, start, (long) count * size);
        }

        /** Returns where in the file the frame's payload now is. */
        long put(ByteBuffer frame, int payloadSize) {
            int offset = next;
            next = (next + size) % memory.capacity();
            memory.put(offset, frame, FrameType.HEADER_SIZE, payloadSize);
            return start + offset;
        }
    }
}
