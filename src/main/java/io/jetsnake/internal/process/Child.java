package io.jetsnake.internal.process;

import io.jetsnake.internal.Deadline;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** A process that a {@link Supervisor} started. Only the methods that return something are free of I/O. */
public final class Child {
    /** A process in uninterruptible sleep survives even SIGKILL, and must not hold the job for ever. */
    private static final Duration KILL_WAIT = Duration.ofSeconds(1);

    private final Supervisor supervisor;
    private final long id;
    private final OutputLog output;
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();
    /** Done once the supervisor has reported on the process. */
    final CompletableFuture<Void> known = new CompletableFuture<>();

    private volatile Optional<ProcessHandle> handle = Optional.empty();

    Child(Supervisor supervisor, long id, OutputLog output) {
        this.supervisor = supervisor;
        this.id = id;
        this.output = output;
    }

    /** Done once the process has ended and all that it printed is in {@link #output()}. */
    public Future<Exit> exit() {
        return exit;
    }

    public OutputLog output() {
        return output;
    }

    /** Empty until the supervisor has reported the start. */
    public Optional<ProcessHandle> handle() {
        return handle;
    }

    /** Signals this process alone. */
    public void signal(String name) {
        supervisor.send("signal", id, name);
    }

    /** Kills the process with its descendants, and waits a moment for it to go. */
    public void kill() {
        if (!exit.isDone()) {
            supervisor.send("kill", id);
            Deadline.isDoneWithin(exit, KILL_WAIT);
        }
    }

    void started(long pid) {
        handle = ProcessHandle.of(pid);
        known.complete(null);
    }

    void exited(Exit how) {
        output.flush();
        exit.complete(how);
        known.complete(null);
    }

    void lostSupervisor() {
        if (!exit.isDone()) {
            handle.ifPresent(Supervisor::destroyTree);
            exited(Exit.UNSUPERVISED);
        }
    }
}
