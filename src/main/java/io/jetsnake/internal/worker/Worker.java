package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.wire.PickleWriter;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One Python process that has imported the handler. Starting and stopping it wait; using its connection does not. */
record Worker(WorkerProcess process, Connection connection, boolean wantsColumns) {
    /** {@code results.py} cuts an answer into frames of at most this size, unless one item is larger. */
    private static final int PART_SIZE = 4 << 20;
    /** Leaves room within the five seconds that a cancel may take. */
    private static final Duration HURRIED_STOP = Duration.ofSeconds(3);

    static Worker start(WorkerHost host, int index, WorkerSpec spec, OutputLog output, Deadline deadline)
            throws IOException {
        Path socket = host.directory().resolve(index + ".sock");
        Path stackFile = host.directory().resolve(index + ".stack");
        Files.deleteIfExists(stackFile);
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
                Selector selector = Selector.open()) {
            server.bind(UnixDomainSocketAddress.of(socket)).configureBlocking(false);
            server.register(selector, SelectionKey.OP_ACCEPT);
            WorkerProcess process = new WorkerProcess(
                    host.supervisor().spawn(connectingTo(socket, host.commands().apply(index)), output), stackFile);
            try {
                return new Handshake(process, spec, settings(host, index, spec, stackFile), selector, deadline)
                        .run(server);
            } catch (Deadline.Passed e) {
                throw e.wasCancelled() ? e : e.with(process.killAndDescribe());
            }
        } finally {
            Files.deleteIfExists(socket);
        }
    }

    /** Lets the process run its exit hooks. Returns whether it ended by itself in time, and without a fault. */
    boolean stopInOrder(Deadline deadline) {

        connection.close();
        try {
            return deadline.await(process.child().exit(), "the Python worker's exit")
                    .isSuccess();
        } catch (Deadline.Passed e) {
            stopInHurry();
            return false;
        }
    }

    /** Interrupts the handler if it is running, and gives the exit hooks a few seconds. */
    void stopInHurry() {
        connection.close();
        stopInHurry(process);
    }

    private static void stopInHurry(WorkerProcess process) {
        process.child().signal("SIGINT");
        Deadline.isDoneWithin(process.child().exit(), HURRIED_STOP);
        process.child().kill();
    }

    private static ByteBuffer settings(WorkerHost host, int index, WorkerSpec spec, Path stackFile) {
        Map<String, Object> settings = new HashMap<>(host.settings());
        settings.put("worker_index", index);
        settings.put("kind", spec.kind().name());
        settings.put("module", spec.module());
        settings.put("function", spec.function());
        settings.put("max_item_size", spec.maxItemSize());
        settings.put("memory_limit", spec.memoryLimit());
        settings.put("stack_file", stackFile.toString());
        return PickleWriter.frameOf(FrameType.MESSAGE, settings);
    }

    private static Command connectingTo(Path socket, Command command) {
        List<String> arguments = new ArrayList<>(command.arguments());
        arguments.add(socket.toString());
        return new Command(arguments, command.directory(), command.variables());
    }

    /** From the process's start until it says that it is ready. If that fails, the process is ended. */
    private record Handshake(
            WorkerProcess process, WorkerSpec spec, ByteBuffer settings, Selector selector, Deadline deadline) {
        Worker run(ServerSocketChannel server) throws IOException {
            SocketChannel channel = null;
            try {
                while ((channel = server.accept()) == null) {
                    awaitEvent("starting", process.hasExited());
                }
                Connection connection = new Connection(channel, Math.max(spec.maxItemSize(), PART_SIZE) + PART_SIZE);
                return new Worker(process, connection, importHandler(connection));
            } catch (IOException | RuntimeException e) {
                if (channel != null) {
                    channel.close();
                }
                if (!(e instanceof Deadline.Passed passed) || passed.wasCancelled()) {
                    stopInHurry(process);
                }
                throw e;
            }
        }

        /** Returns whether the handler wants columns. */
        private boolean importHandler(Connection connection) throws IOException {
            SelectionKey key = connection.channel().register(selector, SelectionKey.OP_READ);

            while (true) {
                boolean exited = process.hasExited(); // Before the read, so that last words are not missed.
                connection.write(settings);
                key.interestOps(SelectionKey.OP_READ | (settings.hasRemaining() ? SelectionKey.OP_WRITE : 0));
                Frame frame = connection.poll();
                if (frame == null) {
                    awaitEvent("importing '" + spec.module() + "'", exited || connection.hasEnded());
                } else if (frame.type() == FrameType.READY) {
                    return Boolean.TRUE.equals(frame.value());
                } else {
                    throw new Failure(String.valueOf(frame.value()));
                }
            }
        }

        private void awaitEvent(String activity, boolean gone) throws IOException {
            if (gone) {
                throw new WorkerDied(process.explainDeath(activity));
            }
            deadline.check(activity);
            selector.select(key -> {}, Deadline.TICK_MILLIS);
        }
    }
}
