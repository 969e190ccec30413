package io.jetsnake.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

public final class Waiting {
    private Waiting() {}

    /** The limit only keeps a broken test from hanging. */
    public static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(Long.getLong("patience", 90)))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20));
    }

    /** A zombie counts as ended: in a container there may be nobody to collect it. */
    public static boolean isRunning(String pid) {
        try {
            return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
        } catch (IOException e) {
            return ProcessHandle.of(Long.parseLong(pid)).isPresent();
        }
    }

    public static void untilEnded(Collection<String> pids) {
        await().until(() -> pids.stream().filter(Waiting::isRunning).toList(), Collection::isEmpty);
    }

    /** For a process that the test's own job started. */
    public static boolean kill(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .map(ProcessHandle::destroyForcibly)
                .orElse(false);
    }
}
