package io.jetsnake.internal.worker;

import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameDecoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Frames over a worker's socket. No method waits. */
final class Connection implements AutoCloseable {
    /** The JDK copies every write through a direct buffer of the size on offer, and keeps that buffer. */
    private static final int MAX_WRITE = 256 << 10;
    /** A wish; the kernel caps it. */
    private static final int SOCKET_BUFFER = 1 << 20;

    final SocketChannel channel;
    private final FrameDecoder decoder;
    private long bytesReceived;
    private boolean ended;

    Connection(SocketChannel channel, int maxPayload) throws IOException {
        this.channel = channel;
        this.decoder = new FrameDecoder(maxPayload);
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.SO_SNDBUF, SOCKET_BUFFER);
    }

    /** Writes as much as the socket takes, and returns whether that was anything. */
    boolean write(ByteBuffer bytes) {
        int start = bytes.position();
        int end = bytes.limit();
        try {
            do {
                channel.write(bytes.limit(Math.min(end, bytes.position() + MAX_WRITE)));
            } while (!bytes.hasRemaining() && bytes.position() < end);
        } catch (IOException e) {
            // The worker is gone. Its last frames may still be unread, so it is for poll() to find that out.
            return false;
        } finally {
            bytes.limit(end);
        }
        return bytes.position() > start;
    }

    /** The next frame, or null if it has not fully arrived. It holds until the next call. */
    @Nullable
    Frame poll() {
        Frame frame = decoder.next();
        while (frame == null && read()) {
            frame = decoder.next();
        }
        return frame;
    }

    /** Returns false if there is nothing left to watch. */
    boolean watch(Selector selector, boolean reading, boolean writing) throws IOException {
        if (!ended) {
            channel.register(selector, (reading ? SelectionKey.OP_READ : 0) | (writing ? SelectionKey.OP_WRITE : 0));
        }
        return !ended;
    }

    long bytesReceived() {
        return bytesReceived;
    }

    /** Whether nothing more will arrive. */
    boolean hasEnded() {
        return ended;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean read() {
        int count;
        try {
            count = channel.read(decoder.space());
        } catch (IOException e) {
            count = -1;
        }
        ended |= count < 0;
        bytesReceived += Math.max(count, 0);
        return count > 0;
    }
}
