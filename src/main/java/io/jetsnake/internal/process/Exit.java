package io.jetsnake.internal.process;

import org.jspecify.annotations.Nullable;

/** How a process ended. The signal is a name such as {@code SIGSEGV}. */
public record Exit(int code, @Nullable String signal) {
    /** For a process that we had to kill because its supervisor, which would have reported on it, is gone. */
    static final Exit UNSUPERVISED = new Exit(-1, null);

    public boolean isSuccess() {
        return code == 0;
    }

    /** Completes a sentence that starts with the process's name. */
    public String describe() {
        if (code == UNSUPERVISED.code) {
            return "was stopped because the stage's supervisor process was killed";
        }
        if (signal == null) {
            return "exited with code " + code;
        }
        return "was killed by " + signal
                + (signal.equals("SIGKILL")
                        ? ", which is often the out-of-memory killer: see the kernel log or the container's memory limit"
                        : "");
    }
}
