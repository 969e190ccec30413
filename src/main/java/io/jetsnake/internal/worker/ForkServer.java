package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.process.Child;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.FrameType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The process that imports the handler once for a stage on this member, and forks its workers. It starts when the first
 * worker is wanted, and again if it has died or hangs. Its methods wait.
 */
public final class ForkServer {
    private static final String NAME = "fork-server";
    /** What the workers leave of the five seconds that a cancel may take. */
    private static final Duration HURRIED_STOP = Duration.ofSeconds(1);

    /** Copying the page tables of a large model can take a second or two. */
    private static final Duration MIN_FORK_WAIT = Duration.ofSeconds(5);

    private static final Duration MAX_FORK_WAIT = Duration.ofSeconds(10);

    private final StageSettings settings;
    private final Logs logs;
    private @Nullable Worker process;
    private boolean closed;

    public ForkServer(StageSettings settings, Logs logs) {
        this.settings = settings;
        this.logs = logs;
    }

    /** For when its workers have ended, since its exit hooks may remove what they use. */
    public synchronized void close(boolean inOrder) {
        closed = true;
        if (process != null) {
            process.process().child().signal("SIGCONT");
        }
        if (process != null && inOrder) {
            process.stopInOrder(new Deadline(settings.get(Setting.CLEANUP_TIMEOUT), "", () -> false));
        } else if (process != null) {
            process.stopInHurry(HURRIED_STOP);
        }
    }

    /** The new process is the supervisor's child like any other, and connects to the socket. The first ones may take as long as an import. */
    synchronized Child fork(
            WorkerHost host, int index, Path socket, OutputLog output, boolean replacing, Deadline deadline)
            throws IOException {
        deadline.check("starting");
        if (closed) {
            throw new Failure("the stage has ended");
        }
        if (process == null || process.process().hasExited()) {
            if (process != null) {
                process.stopInHurry(Duration.ZERO);
            }
            OutputLog printed = logs.outputOf(NAME);
            logs.activity().begin("importing " + settings.handlerName(), printed);
            process = Worker.start(
                    host,
                    NAME,
                    0,
                    settings,
                    path -> logs.enrol(
                            NAME,
                            Worker.spawn(host, 0, path, printed),
                            host.directory().resolve(NAME)),
                    deadline);
            replacing = false;
        }
        Path pipe = host.directory().resolve(index + ".output");
        Files.deleteIfExists(pipe);
        // Only those that are this worker's own, since the import may have changed the others.
        Map<String, String> variables =
                new HashMap<>(host.commands().apply(index).variables());
        variables.entrySet().removeAll(host.commands().apply(0).variables().entrySet());
        List<Object> request = List.of(socket.toString(), pipe.toString(), variables);
        process.process().child().signal("SIGCONT");
        Object pid;
        try {
            pid = process.ask(
                    PickleWriter.frameOf(FrameType.MESSAGE, request),
                    "forking",
                    replacing ? deadline.within(patience()) : deadline);
        } catch (Deadline.Passed | WorkerDied e) {
            deadline.check("forking");
            if (!replacing) {
                throw e;
            }
            logs.warning("The fork server is lost, starting a new one: " + e.getMessage()
                    + process.process().killAndDescribe());
            throw new Lost();
        }
        return host.supervisor().adopt((Long) requireNonNull(pid), pipe, output, deadline);
    }

    private Duration patience() {
        Duration callTimeout = settings.find(Setting.CALL_TIMEOUT).orElse(MAX_FORK_WAIT);
        return Collections.max(List.of(MIN_FORK_WAIT, Collections.min(List.of(callTimeout, MAX_FORK_WAIT))));
    }

    /** The next fork starts a new fork server. It needs another socket, since the old one's last fork may yet connect. */
    static final class Lost extends Failure {
        Lost() {
            super("the fork server did not fork a worker");
        }
    }
}
