package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.process.Activity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Asks a running process for its stacks or a profile. A file says what is wanted, and a signal that processes ignore by
 * default has {@code watching.py} look. Only {@link #stacksByForce} waits.
 */
public final class Probe {
    private static final String WANTS_STACKS = ".wants-stacks";
    private static final String STACKS = ".stacks";
    private static final String WANTS_PROFILE = ".wants-profile";
    private static final String PROFILE = ".profile";

    private final Activity.Running process;

    public Probe(Activity.Running process) {
        this.process = process;
    }

    public String name() {
        return process.name()
                + (process.version().isEmpty() ? "" : " of " + process.version())
                + process.child()
                        .handle()
                        .map(handle -> ", pid " + handle.pid())
                        .orElse("");
    }

    /** Whether it has got far enough to answer. Before that, {@link #stacksByForce} would kill it. */
    public boolean listens() {
        return Files.exists(file(".stack")) && !process.child().exit().isDone();
    }

    public void askForStacks() throws IOException {
        ask(WANTS_STACKS, STACKS);
    }

    /** Null until it has answered. */
    public @Nullable String stacks() throws IOException {
        return (String) answer(STACKS);
    }

    /** For a process that is held up in native code, where Python handles no signal. Empty if that fails too. */
    public String stacksByForce() throws IOException {
        Files.deleteIfExists(file(WANTS_STACKS));
        return new WorkerProcess(process.child(), file(".stack")).dumpStack().strip();
    }

    public void startProfile() throws IOException {
        ask(WANTS_PROFILE, PROFILE);
    }

    public void stopProfile() throws IOException {
        Files.deleteIfExists(file(WANTS_PROFILE));
        process.child().signal("SIGURG");
    }

    /** The rows that {@code profiling.py} makes, or a text that says why there are none. Null until it has answered. */
    public @Nullable Object profile() throws IOException {
        return answer(PROFILE);
    }

    private void ask(String question, String answer) throws IOException {
        Files.deleteIfExists(file(answer));
        Files.write(file(question), new byte[0]);
        process.child().signal("SIGURG");
    }

    private @Nullable Object answer(String extension) throws IOException {
        Path file = file(extension);
        return Files.exists(file) ? PickleReader.read(ByteBuffer.wrap(Files.readAllBytes(file))) : null;
    }

    private Path file(String extension) {
        return Path.of(process.files() + extension);
    }
}
