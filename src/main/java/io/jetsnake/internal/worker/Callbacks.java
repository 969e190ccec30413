package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import java.util.concurrent.Executor;

/** What a stage's workers can ask of whoever runs them. */
public interface Callbacks {
    /** Waits until calls can be answered, and returns what the workers read as {@code plugin_settings}. */
    Object start(Deadline deadline, Executor background);

    /** May block. Its answer comes from {@link CallbackServer#success} or {@link CallbackServer#failure}. */
    byte[] call(String operation, byte[] pickledArgument);

    /** Once nothing calls any more. It may come without {@link #start}. */
    void close();
}
