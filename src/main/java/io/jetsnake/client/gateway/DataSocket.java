package io.jetsnake.client.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.client.Loopback;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The connection that carries one action's batches, past Py4J. Python sends the gateway's secret and then frames, as
 * {@code transfer.py} has them: a big-endian length of four bytes, a type byte, and the payload.
 */
final class DataSocket implements AutoCloseable {
    private static final int BATCH = 1;
    /** From Python: there are no more items. To it: the action has succeeded, with this text. */
    private static final int DONE = 2;

    private static final int FAILED = 3;
    /** To Python: so many bytes of its batches have been passed on. */
    private static final int TAKEN = 4;

    private static final int ACCEPT_MILLIS = 60_000;
    private static final int SECRET_MILLIS = 5000;
    private static final int BUFFER = 64 << 10;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;

    private DataSocket(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(0);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), BUFFER));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), BUFFER));
    }

    @SuppressWarnings("AddressSelection") // Python connects to this one, whichever the JVM prefers.
    static InetAddress loopback() {
        return new InetSocketAddress(Loopback.ADDRESS, 0).getAddress();
    }

    /** Takes the first connection that knows the secret, and closes the server. */
    static DataSocket accept(ServerSocket server, String secret) throws IOException {
        byte[] expected = secret.getBytes(UTF_8);
        try (server) {
            server.setSoTimeout(ACCEPT_MILLIS);
            while (true) {
                Socket socket = server.accept();
                if (sends(socket, expected)) {
                    return new DataSocket(socket);
                }
                socket.close();
            }
        }
    }

    /** Null after the last one. Throws once Python has closed its side, which is how it cancels. */
    byte @Nullable [] receive() throws IOException {
        byte[] payload = new byte[in.readInt()];
        int type = in.readByte();
        in.readFully(payload);
        return type == BATCH ? payload : null;
    }

    /** Returns once either side has closed. */
    void drain() throws IOException {
        in.transferTo(OutputStream.nullOutputStream());
    }

    void send(List<Object> batches) throws IOException {
        for (Object batch : batches) {
            write(BATCH, (byte[]) batch);
        }
        out.flush();
    }

    void sendTaken(int bytes) throws IOException {
        write(TAKEN, ByteBuffer.allocate(Integer.BYTES).putInt(bytes).array());
        out.flush();
    }

    void sendEnd(boolean succeeded, String text) throws IOException {
        write(succeeded ? DONE : FAILED, text.getBytes(UTF_8));
        out.flush();
        socket.shutdownOutput();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void write(int type, byte[] payload) throws IOException {
        out.writeInt(payload.length);
        out.writeByte(type);
        out.write(payload);
    }

    private static boolean sends(Socket socket, byte[] expected) {
        try {
            socket.setSoTimeout(SECRET_MILLIS);
            return MessageDigest.isEqual(expected, socket.getInputStream().readNBytes(expected.length));
        } catch (IOException e) {
            return false;
        }
    }
}
