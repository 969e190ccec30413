package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameDecoder;
import io.jetsnake.internal.wire.FrameType;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Answers the calls that a stage's handlers make to this member, with a thread for each process that calls. */
public final class CallbackServer {

    /** For what the worker itself has to say, however low the limit on items is. */
    private static final int MAX_OWN_MESSAGE = 1 << 20;

    /** A call that never got to where it was meant for. No item is to blame, so it fails the job. */
    public static final class Unreachable extends Failure {
        public Unreachable(String message) {
            super(message);
        }
    }

    private final ServerSocketChannel server;
    private final Callbacks callbacks;
    private final int maxMessageSize;
    private final Logs logs;
    private final Executor background;
    private final Map<SocketChannel, CompletableFuture<Void>> connections = new ConcurrentHashMap<>();

    public CallbackServer(Path socket, Callbacks callbacks, int maxMessageSize, Logs logs, Executor background)
            throws IOException {
        this.callbacks = callbacks;
        this.maxMessageSize = maxMessageSize;
        this.logs = logs;
        this.background = background;
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            server.bind(UnixDomainSocketAddress.of(socket));
        } catch (IOException e) {
            server.close();
            throw e;
        }
        background.execute(this::accept);
    }

    /** For a value of our own. */
    public static byte[] success(@Nullable Object plain) {
        return Pickles.of(Arrays.asList(true, plain));
    }

    public static byte[] success(@Nullable Object value, int maxSize, Conversions conversions) {
        try {
            return ValueWriter.pickle(Arrays.asList(true, value), maxSize, conversions);
        } catch (Mismatch e) {
            return failure(
                    "the answer cannot cross to Python: " + e.getMessage().replaceFirst("\\[1]\\.?", ""));
        }
    }

    public static byte[] failure(String message) {
        return Pickles.of(List.of(false, message));
    }

    /** For when the workers are gone. Gives the messages that they left this long to be handled. */
    public void close(Duration patience) {
        Deadline.isDoneWithin(
                CompletableFuture.allOf(connections.values().toArray(CompletableFuture<?>[]::new)), patience);
        try {
            server.close();
            for (SocketChannel connection : connections.keySet()) {
                connection.close();
            }
        } catch (IOException e) {
            logs.warning("Could not close a socket: " + e);
        }
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel connection = server.accept();
                connections.put(connection, new CompletableFuture<>());
                background.execute(() -> serve(connection));
            }
        } catch (IOException e) {
            if (server.isOpen()) {
                logs.warning("Cannot accept call-backs from Python: " + e);
            }
        }
    }

    private void serve(SocketChannel connection) {
        FrameDecoder decoder = new FrameDecoder(maxMessageSize + MAX_OWN_MESSAGE);
        try (connection) {
            while (connection.read(decoder.space()) >= 0) {
                for (Frame frame = decoder.next(); frame != null; frame = decoder.next()) {
                    List<?> call = Pickles.list(frame.payload());
                    String operation = (String) call.get(0);
                    byte[] answer = answer(operation, (byte[]) call.get(1));
                    if (!operation.equals("send")) {
                        connection.write(new ByteBuffer[] {
                            PickleWriter.header(FrameType.MESSAGE, answer.length), ByteBuffer.wrap(answer)
                        });
                    }
                }
            }
        } catch (IOException | Failure e) {
            logs.stage().fine("A connection for call-backs has ended", e);
        } finally {
            requireNonNull(connections.remove(connection)).complete(null);
        }
    }

    private byte[] answer(String operation, byte[] argument) {
        try {
            // Calls are handled in order, so any answer shows that all earlier messages have been.
            return operation.equals("flush") ? success(null) : callbacks.call(operation, argument);
        } catch (RuntimeException e) {
            if (operation.equals("send")) {
                logs.warning("A message to the plugin was not delivered: " + Failure.describe(e));
            }
            if (e instanceof Unreachable) {
                return Pickles.of(Arrays.asList(null, e.getMessage()));
            }
            return failure(e instanceof Mismatch mismatch ? mismatch.getMessage() : Failure.describe(e));
        }
    }
}
