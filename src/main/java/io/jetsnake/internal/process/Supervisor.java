package io.jetsnake.internal.process;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.FrameDecoder;
import io.jetsnake.internal.wire.FrameType;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Our end of the small Python process that is the parent of all of a stage's processes on this member.
 *
 * <p>It does what a JVM cannot: it tells a signal from an exit code, keeps hold of orphans, and ends them all even
 * after the JVM got {@code kill -9}. Its methods may block briefly, so cooperative threads must not call them.
 */
public final class Supervisor implements AutoCloseable {
    private static final int MAX_EVENT_SIZE = 1 << 20;
    /** Covers ending the remaining processes and removing a large environment. */
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(30);

    private static final int FIRST_REPORT_SECONDS = 3;
    private static final int REPORT_SECONDS = 10;

    private final Process process;
    private final WritableByteChannel commands;
    private final Path errorFile;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Child> running = new ConcurrentHashMap<>();
    private final Map<Long, OutputLog> outputs = new ConcurrentHashMap<>();
    private final Map<Long, CompletableFuture<Boolean>> lockRequests = new ConcurrentHashMap<>();
    /** What scripts have left running, in case the supervisor is killed and cannot end it. */
    private final Set<ProcessHandle> services = ConcurrentHashMap.newKeySet();

    private final CompletableFuture<Map<?, ?>> facts = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private Supervisor(Process process, Path errorFile) {
        this.process = process;
        this.commands = Channels.newChannel(process.getOutputStream());
        this.errorFile = errorFile;
    }

    /** The supervisor takes over the run directory: it locks it now and removes it when it ends. */
    public static Supervisor start(String python, Path launcher, Path runDirectory, Logs logs, Executor background)
            throws IOException {
        Path errorFile = runDirectory.resolve("supervisor.log");
        // -S keeps sitecustomize and .pth files from printing into the channel.
        Process process = new ProcessBuilder(python, "-S", launcher.toString(), "supervisor", runDirectory.toString())
                .redirectError(errorFile.toFile())
                .start();
        Supervisor supervisor = new Supervisor(process, errorFile);
        background.execute(supervisor::listen);
        background.execute(() -> StopGuard.watch(process, supervisor.ended, logs));
        return supervisor;
    }

    /** What {@code facts.py} found out. Throws if the interpreter cannot run the supervisor. */
    public Map<?, ?> awaitInterpreterFacts(Deadline deadline) {
        return deadline.await(facts, "starting Python");
    }

    /** Starts a process whose process group is killed when it ends. */
    public Child spawn(Command command, OutputLog output) {
        return spawn(command, output, false);
    }

    /** Takes over a process that has become the supervisor's child, and whose output goes into the named pipe. */
    public Child adopt(long pid, Path pipe, OutputLog output, Deadline deadline) {
        Child child = register(output, id -> send("adopt", id, pid, pipe.toString()));
        // Until then the supervisor would take its end for a stranger's.
        deadline.await(child.known, "starting");
        return child;
    }

    /**
     * Runs a command to its end, logging its progress if it is slow, and throws with its last output unless it succeeds. What it leaves running lives
     * until this supervisor is closed.
     */
    public void run(String name, Command command, Logs logs, Deadline deadline) {
        deadline.check(name);
        OutputLog output = logs.outputOf(name);
        logs.activity().begin("running " + name, output);
        Child child = spawn(command, output, true);
        long started = System.nanoTime();
        long nextReport = FIRST_REPORT_SECONDS;
        try {
            while (!Deadline.isDoneWithin(child.exit(), Duration.ofMillis(Deadline.TICK_MILLIS))) {
                deadline.check(name);
                long seconds = Duration.ofNanos(System.nanoTime() - started).toSeconds();
                if (seconds >= nextReport) {
                    logs.info(name + " has been running for " + seconds + " s: " + output.lastLine());
                    nextReport = seconds + REPORT_SECONDS;
                }
            }
        } catch (Deadline.Passed e) {
            child.kill();
            throw e.with(output.lastOutput());
        }
        Exit exit = Deadline.resultOf(child.exit());
        process.children().forEach(services::add);
        logs.activity().begin("preparing the environment", null);
        if (!exit.isSuccess()) {
            throw new Failure(name + " " + exit.describe() + "." + output.lastOutput());
        }
    }

    /** Locks a directory against every other stage on this host, or returns null at once. */
    public @Nullable Lock tryLock(Path directory, boolean shared, Deadline deadline) {
        long id = ids.incrementAndGet();
        CompletableFuture<Boolean> granted = new CompletableFuture<>();
        lockRequests.put(id, granted);
        send("lock", id, directory.toString(), shared);
        if (ended.isDone()) {
            abandonEverything();
        }
        return deadline.await(granted, "locking " + directory) ? () -> send("unlock", id) : null;
    }

    /** Has another directory removed at the end. */
    public void own(Path directory) {
        send("own", directory.toString());
    }

    /** Ends every process, releases every lock and removes the directories. */
    @Override
    public void close() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            destroyTree(process.toHandle());
        }
        if (!facts.isDone() || !Deadline.isDoneWithin(ended, SHUTDOWN_WAIT)) {
            destroyTree(process.toHandle());
        }
        Deadline.isDoneWithin(process.onExit(), Duration.ofSeconds(1));
    }

    void send(Object... command) {
        try {
            synchronized (commands) {
                commands.write(PickleWriter.frameOf(FrameType.MESSAGE, List.of(command)));
                process.getOutputStream().flush();
            }
        } catch (IOException e) {
            // The supervisor is gone, and listen() tells everyone who waits for it.
            return;
        }
    }

    static void destroyTree(ProcessHandle root) {
        List<ProcessHandle> descendants = root.descendants().toList();
        root.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private Child spawn(Command command, OutputLog output, boolean linger) {
        return register(
                output,
                id -> send(
                        "spawn", id, command.arguments(), command.directory().toString(), command.variables(), linger));
    }

    private Child register(OutputLog output, LongConsumer request) {
        long id = ids.incrementAndGet();
        Child child = new Child(this, id, output);
        running.put(id, child);
        outputs.put(id, output);
        request.accept(id);
        if (ended.isDone()) {
            abandonEverything();
        }
        return child;
    }

    private void listen() {
        FrameDecoder decoder = new FrameDecoder(MAX_EVENT_SIZE);
        try (ReadableByteChannel events = Channels.newChannel(process.getInputStream())) {
            while (events.read(decoder.space()) >= 0) {
                for (Frame frame = decoder.next(); frame != null; frame = decoder.next()) {
                    handle(Pickles.list(frame.payload()));
                }
            }
            if (!facts.isDone()) {
                String complaint = Files.readString(errorFile).strip();
                facts.completeExceptionally(new Failure(complaint.isEmpty() ? "it exited at once" : complaint));
            }
        } catch (IOException | RuntimeException e) {
            facts.completeExceptionally(new Failure("it does not answer as Python would (" + e + ")"));
            destroyTree(process.toHandle());
        } finally {
            ended.complete(null);
            abandonEverything();
        }
    }

    private void handle(List<?> event) {
        long id = (Long) event.get(1);
        @Nullable Object detail = event.size() > 2 ? event.get(2) : null;
        switch ((String) event.get(0)) {
            case "hello" -> facts.complete((Map<?, ?>) detail);
            case "started" -> requireNonNull(running.get(id)).started((Long) requireNonNull(detail));
            case "output" -> requireNonNull(outputs.get(id)).append((byte[]) requireNonNull(detail));
            case "closed" -> requireNonNull(outputs.remove(id)).flush();
            case "exited" ->
                requireNonNull(running.remove(id))
                        .exited(new Exit(((Long) requireNonNull(detail)).intValue(), (String) event.get(3)));
            case "locked" -> requireNonNull(lockRequests.remove(id)).complete((Boolean) detail);
            default -> throw new IllegalStateException("unknown event " + event.get(0));
        }
    }

    private void abandonEverything() {
        running.values().forEach(Child::lostSupervisor);
        services.stream().filter(ProcessHandle::isAlive).forEach(Supervisor::destroyTree);
        lockRequests
                .values()
                .forEach(request -> request.completeExceptionally(new Failure("the supervisor process was killed")));
    }

    /** A lock on a directory. It ends with the supervisor at the latest. */
    public interface Lock extends AutoCloseable {
        @Override
        void close();
    }
}
