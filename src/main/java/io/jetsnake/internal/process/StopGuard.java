package io.jetsnake.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jetsnake.internal.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Future;

/** Continues a supervisor that somebody has stopped. Without it no process could be started, heard or ended. */
final class StopGuard {
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final Duration KILL_WAIT = Duration.ofSeconds(5);

    private StopGuard() {}

    /** Returns once the process has ended, or at once where there is no {@code /proc}. */
    static void watch(Process process, Future<?> ended, Logs logs) {
        String pid = Long.toString(process.pid());
        try {
            while (!Deadline.isDoneWithin(ended, INTERVAL)) {
                String stat = Files.readString(Path.of("/proc", pid, "stat"), ISO_8859_1);
                if (stat.startsWith(") T", stat.lastIndexOf(')')) && process.isAlive()) {
                    logs.warning("The supervisor process " + pid + " was stopped by a signal, and is continued");
                    Process kill = new ProcessBuilder("/bin/sh", "-c", "kill -CONT \"$0\"", pid).start();
                    Deadline.isDoneWithin(kill.onExit(), KILL_WAIT);
                    kill.destroyForcibly();
                }
            }
        } catch (IOException e) {
            logs.stage().fine("The supervisor's state is no longer watched", e);
        }
    }
}
