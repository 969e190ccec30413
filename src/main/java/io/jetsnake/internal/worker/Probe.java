package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.process.Activity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a running process for its stacks, a profile or the look of some state. A file says what is wanted, and {@code watching.py}
 * looks for it. Only {@link #stacksByForce} waits.
 */
public final class Probe {
    private static final String WANTS_STACKS = ".wants-stacks";
    private static final String STACKS = ".stacks";
    private static final String WANTS_PROFILE = ".wants-profile";
    private static final String PROFILE = ".profile";
    private static final String WANTS_STATE = ".wants-state";
    private static final String STATE = ".state";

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

    /** Whether it has got far enough to answer, and has not ended. */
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

    /** For a process whose native code keeps the GIL. Empty if that fails too. */
    public String stacksByForce() throws IOException {
        Files.deleteIfExists(file(WANTS_STACKS));
        return new WorkerProcess(process.child(), file(".stack")).dumpStack().strip();
    }

    public void startProfile() throws IOException {
        ask(WANTS_PROFILE, PROFILE);
    }

    public void stopProfile() throws IOException {
        Files.deleteIfExists(file(WANTS_PROFILE));
    }

    /** The rows that {@code watching.py} makes. Null until it has answered. */
    public @Nullable Object profile() throws IOException {
        return answer(PROFILE);
    }

    /** Has it turn the pickle of a key's value into a form that {@code watching.py} knows. */
    public void askToShow(byte[] pickle, String form) throws IOException {
        Files.deleteIfExists(file(STATE));
        Path whole = Files.write(file(WANTS_STATE + ".part"), Pickles.of(List.of(pickle, form)));
        Files.move(whole, file(WANTS_STATE), StandardCopyOption.ATOMIC_MOVE);
    }

    /** A list of the value and an error. Null until it has answered. */
    public @Nullable Object shown() throws IOException {
        return answer(STATE);
    }

    private void ask(String question, String answer) throws IOException {
        Files.deleteIfExists(file(answer));
        Files.write(file(question), new byte[0]);
    }

    private @Nullable Object answer(String extension) throws IOException {
        Path file = file(extension);
        return Files.exists(file) ? Pickles.read(Files.readAllBytes(file)) : null;
    }

    private Path file(String extension) {
        return Path.of(process.files() + extension);
    }
}
