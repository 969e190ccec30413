package io.jetsnake.internal.wire;

import static io.jetsnake.internal.wire.FrameType.HEADER_SIZE;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Cuts a byte stream into frames. It does no I/O: the caller fills {@link #space()} and takes {@link #next()}. */
public final class FrameDecoder {
    /** The JDK copies every read through a direct buffer of the size on offer, and keeps that buffer. */
    private static final int MAX_READ = 256 << 10;

    private static final int INITIAL_CAPACITY = 16 << 10;
    private static final int KEPT_CAPACITY = 8 << 20;

    private final int maxPayload;
    /** The bytes from {@code start} to the position are received and not yet taken. */
    private ByteBuffer buffer = allocate(INITIAL_CAPACITY);

    private int start;

    public FrameDecoder(int maxPayload) {
        this.maxPayload = maxPayload;
    }

    /** Where the next bytes go; never full. Call it only after {@link #next()} has returned null. */
    public ByteBuffer space() {
        int held = buffer.position() - start;
        int needed = held < HEADER_SIZE ? HEADER_SIZE : HEADER_SIZE + payloadSize();
        if (needed > buffer.capacity()) {
            moveTo(allocate(needed + Math.min(needed, MAX_READ)), held);
        } else if (buffer.capacity() > KEPT_CAPACITY && needed <= INITIAL_CAPACITY) {
            moveTo(allocate(INITIAL_CAPACITY), held);
        } else if (held == 0 || needed > buffer.capacity() - start) {
            moveTo(buffer, held);
        }
        return buffer.limit(buffer.position() + Math.min(buffer.capacity() - buffer.position(), MAX_READ));
    }

    /** The next whole frame, or null if more bytes are needed. */
    public @Nullable Frame next() {
        int held = buffer.position() - start;
        if (held < HEADER_SIZE) {
            return null;
        }
        FrameType type = FrameType.of(buffer.get(start + Integer.BYTES));
        int size = payloadSize();
        if (held - HEADER_SIZE < size) {
            return null;
        }
        ByteBuffer payload = buffer.slice(start + HEADER_SIZE, size).order(ByteOrder.LITTLE_ENDIAN);
        start += HEADER_SIZE + size;
        return new Frame(type, payload);
    }

    private int payloadSize() {
        long size = Integer.toUnsignedLong(buffer.getInt(start));
        if (size > maxPayload) {
            throw new ProtocolException("a frame of " + size + " bytes, where at most " + maxPayload + " may come");
        }
        return (int) size;
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private void moveTo(ByteBuffer target, int held) {
        System.arraycopy(buffer.array(), start, target.array(), 0, held);
        buffer = target.clear().position(held);
        start = 0;
    }

    private static ByteBuffer allocate(int capacity) {
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }
}
