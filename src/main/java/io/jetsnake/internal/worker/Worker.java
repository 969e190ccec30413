package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.process.Child;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameType;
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
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One Python process that has imported the handler. Starting and stopping it wait; using its connection does not. */
record Worker(WorkerProcess process, Connection connection, SharedMemory shared, Map<?, ?> traits) {
    /** {@code encoding.py} cuts an answer into frames well below this size, unless one item is larger. */
    private static final int PART_SIZE = 4 << 20;
    /** Of one key, with as many and as long names as {@code state.py} allows. */
    private static final int MAX_TIMERS_SIZE = 16 << 20;

    /** Leaves room within the five seconds that a cancel may take. */
    private static final Duration HURRIED_STOP = Duration.ofSeconds(3);

    /** Gives each start a socket of its own, within the few bytes that its name may have. */
    private static final AtomicInteger STARTS = new AtomicInteger();

    /** Makes a process that will connect to the socket. */
    interface Launcher {
        Child launch(Path socket) throws IOException;
    }

    /** The name is that of its files. If the start fails, the process is ended. */
    static Worker start(
            WorkerHost host, String name, int index, StageSettings settings, Launcher launcher, Deadline deadline)
            throws IOException {
        Path socket = host.directory().resolve(name + "-" + STARTS.updateAndGet(count -> (count + 1) % 1000) + ".sock");
        Path stackFile = host.directory().resolve(name + ".stack");
        Files.deleteIfExists(stackFile);
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(socket)).configureBlocking(false);
            WorkerProcess process = new WorkerProcess(launcher.launch(socket), stackFile);
            SocketChannel channel = null;
            SharedMemory shared = null;
            try {
                shared = new SharedMemory(host.directory().resolve(name + ".shared"));
                channel = accept(server, process, deadline);
                Connection connection = new Connection(channel, largestValue(settings) + PART_SIZE);
                Object traits = new Worker(process, connection, shared, Map.of())
                        .ask(
                                introduction(host, name, index, settings),
                                "importing '" + settings.get(Setting.HANDLER_MODULE) + "'",
                                deadline);
                return new Worker(process, connection, shared, (Map<?, ?>) requireNonNull(traits));
            } catch (IOException | RuntimeException e) {
                if (channel != null) {
                    channel.close();
                }
                try {
                    if (e instanceof Deadline.Passed passed && !passed.wasCancelled()) {
                        throw passed.with(process.killAndDescribe());
                    }
                    stopInHurry(process, HURRIED_STOP);
                    throw e;
                } finally {
                    if (shared != null) {
                        shared.close();
                    }
                }
            }
        } finally {
            Files.deleteIfExists(socket);
        }
    }

    /** Starts a new interpreter. */
    static Child spawn(WorkerHost host, int index, Path socket, OutputLog output) {
        Command command = host.commands().apply(index);
        List<String> arguments = new ArrayList<>(command.arguments());
        arguments.add(socket.toString());
        return host.supervisor().spawn(new Command(arguments, command.directory(), command.variables()), output);
    }

    /** Whether another can go on from the first unanswered item. One that buffers or gathers items has more than that. */
    boolean isReplaceable() {
        return !hasClose() && !Boolean.TRUE.equals(traits.get("remembers_input"));
    }

    /** Whether the handler has a {@code close()}, and so may hold data that only that would write. */
    boolean hasClose() {
        return Boolean.TRUE.equals(traits.get("has_close"));
    }

    /** Sends a frame, and waits for the value in the {@code READY} that answers it. The activity completes "while …". */
    @Nullable
    Object ask(ByteBuffer request, String activity, Deadline deadline) throws IOException {
        try (Selector selector = Selector.open()) {
            SelectionKey key = connection.channel.register(selector, SelectionKey.OP_READ);
            while (true) {
                boolean exited = process.hasExited(); // Before the read, so that last words are not missed.
                connection.write(request);
                key.interestOps(SelectionKey.OP_READ | (request.hasRemaining() ? SelectionKey.OP_WRITE : 0));
                Frame frame = connection.poll();
                if (frame == null) {
                    awaitEvent(selector, process, activity, exited || connection.hasEnded(), deadline);
                } else if (frame.type() == FrameType.READY) {
                    return PickleReader.read(frame.payload());
                } else {
                    throw new Failure(String.valueOf(PickleReader.read(frame.payload())));
                }
            }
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
        } finally {
            shared.close();
        }
    }

    /** Interrupts the handler if it is running, and gives the exit hooks a few seconds. */
    void stopInHurry() {
        stopInHurry(HURRIED_STOP);
    }

    void stopInHurry(Duration patience) {
        connection.close();
        stopInHurry(process, patience);
        shared.close();
    }

    private static void stopInHurry(WorkerProcess process, Duration patience) {
        process.child().signal("SIGINT");
        Deadline.isDoneWithin(process.child().exit(), patience);
        process.child().kill();
    }

    private static ByteBuffer introduction(WorkerHost host, String name, int index, StageSettings settings) {
        Map<String, Object> told = new HashMap<>(host.settings());
        told.put("worker_index", index);
        told.put("codec", ItemCodec.of(settings).name());
        told.put("flat", settings.isFlat());
        told.put("keeps_failures", settings.keepsFailures());
        told.put("module", settings.get(Setting.HANDLER_MODULE));
        told.put("name", settings.handlerName());
        told.put("function", settings.get(Setting.HANDLER_FUNCTION));
        told.put("max_item_size", settings.maxItemSize());
        told.put("memory_limit", settings.find(Setting.WORKER_MEMORY_LIMIT).orElse(0L));
        told.put("fork", settings.get(Setting.FORK_AFTER_IMPORT));
        told.put("library_version", settings.find(Setting.LIBRARY_VERSION).orElse("0.1.0"));
        if (settings.isKeyed()) {
            told.put("max_state_size", settings.get(Setting.MAX_STATE_SIZE));
            told.put("has_event_time", settings.get(Setting.TIME_MODE) != Setting.TimeMode.PROCESSING);
            told.put(
                    "call_timeout_millis",
                    settings.find(Setting.CALL_TIMEOUT).orElse(Duration.ZERO).toMillis());
        }
        told.put("files_for_watching", host.directory().resolve(name).toString());
        for (String file : List.of("stack", "shared", "context")) {
            told.put(file + "_file", host.directory().resolve(name + "." + file).toString());
        }
        return PickleWriter.frameOf(FrameType.MESSAGE, told);
    }

    private static int largestValue(StageSettings settings) {
        int state = settings.isKeyed()
                ? Math.max(settings.get(Setting.MAX_STATE_SIZE).intValue(), MAX_TIMERS_SIZE)
                : 0;
        return Math.max(Math.max(settings.maxItemSize(), state), PART_SIZE);
    }

    private static SocketChannel accept(ServerSocketChannel server, WorkerProcess process, Deadline deadline)
            throws IOException {
        try (Selector selector = Selector.open()) {
            server.register(selector, SelectionKey.OP_ACCEPT);
            SocketChannel channel;
            while ((channel = server.accept()) == null) {
                awaitEvent(selector, process, "starting", process.hasExited(), deadline);
            }
            return channel;
        }
    }

    private static void awaitEvent(
            Selector selector, WorkerProcess process, String activity, boolean gone, Deadline deadline)
            throws IOException {
        if (gone) {
            throw new WorkerDied(process.explainDeath(activity));
        }
        deadline.check(activity);
        selector.select(key -> {}, Deadline.TICK_MILLIS);
    }
}
