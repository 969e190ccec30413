package io.jetsnake.internal.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.process.Child;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Asks a worker's process where it stands, and why it died. These methods wait, though never long. */
record WorkerProcess(Child child, Path stackFile) {
    /** A socket closes a moment before its process is reported dead, or seconds before if memory must be freed. */
    private static final Duration EXIT_WAIT = Duration.ofSeconds(3);

    private static final Duration DUMP_STEP = Duration.ofMillis(25);
    private static final int DUMP_STEPS = 20;
    private static final int MAX_STACK_BYTES = 32 << 10;

    boolean hasExited() {
        return child.exit().isDone();
    }

    boolean wasTerminated() {
        return hasExited() && "SIGTERM".equals(Deadline.resultOf(child.exit()).signal());
    }

    /** The activity completes "while …". The process is dead afterwards. */
    String explainDeath(String activity) {
        String fate = Deadline.isDoneWithin(child.exit(), EXIT_WAIT)
                ? Deadline.resultOf(child.exit()).describe()
                : "closed its connection to the member";
        child.kill();
        return "while " + activity + ", the Python worker " + fate + "." + takeStack()
                + child.output().lastOutput();
    }

    /** Kills the process, and returns its stack and last output as paragraphs for an error message. */
    String killAndDescribe() {
        String stack = dumpStack("SIGUSR2");
        child.kill();
        return stack + child.output().lastOutput();
    }

    /** The stack of the handler's thread as a paragraph; empty if the process does not answer. */
    String dumpStack() {
        return dumpStack("SIGURG");
    }

    private String dumpStack(String signal) {
        child.signal(signal);
        long size = 0;
        for (int i = 0; i < DUMP_STEPS && !Deadline.isDoneWithin(child.exit(), DUMP_STEP); i++) {
            long previous = size;
            size = stackFile.toFile().length();
            if (size > 0 && size == previous) {
                break;
            }
        }
        return takeStack();
    }

    private synchronized String takeStack() {
        if (stackFile.toFile().length() == 0) {
            return "";
        }
        try (InputStream dump = new FileInputStream(stackFile.toFile())) {
            String stack = new String(dump.readNBytes(MAX_STACK_BYTES), UTF_8).strip();
            Files.write(stackFile, new byte[0]);
            return "\nPython stack:\n" + stack;
        } catch (IOException e) {
            return "\nThe Python stack is unreadable: " + e;
        }
    }
}
