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

/**
 * A file that the member and one worker have both mapped. A batch of middling size goes through one of its slots, and its
 * results come back through the same; the socket then carries only a {@code SHARED} frame that points there.
 *
 * <p>Slots are used in turn. Since batches are answered in order and there is a slot for each in flight, it is free.
 */
final class SharedMemory implements AutoCloseable {
    static final int SLOTS = 8;

    /** These two are in {@code sharing.py} as well. */
    private static final int SLOT_SIZE = 256 << 10;

    private static final int MIN_SIZE = 8 << 10;

    private final RandomAccessFile file;
    private final ByteBuffer memory;
    private byte[] received = new byte[0];
    private int nextSlot;

    SharedMemory(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
        try {
            // Written out, because touching a hole in a mapped file on a full disk would be a crash.
            file.write(new byte[SLOTS * SLOT_SIZE]);
            memory = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SLOTS * SLOT_SIZE);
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
        if (size < MIN_SIZE || size > SLOT_SIZE) {
            return frame;
        }
        int offset = nextSlot * SLOT_SIZE;
        nextSlot = (nextSlot + 1) % SLOTS;
        memory.put(offset, frame, FrameType.HEADER_SIZE, size);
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
        if (size < 0 || size > SLOT_SIZE || offset < 0 || offset > memory.capacity() - size) {
            throw new ProtocolException("results outside the shared memory");
        }
        received = received.length < size ? new byte[SLOT_SIZE] : received;
        memory.get((int) offset, received, 0, (int) size);
        return new Frame(
                FrameType.RESULTS, ByteBuffer.wrap(received, 0, (int) size).order(ByteOrder.LITTLE_ENDIAN));
    }
}
