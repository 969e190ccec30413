package io.jetsnake.internal.process;

import com.hazelcast.logging.ILogger;

/**
 * Where one stage logs.
 *
 * @param stage for what Jetsnake has to say
 * @param subprocesses for what Python and the scripts print
 * @param prefix names the job and the stage
 */
public record Logs(ILogger stage, ILogger subprocesses, String prefix) {
    /** The official module's category, so that existing logging configurations keep working. */
    public static final String SUBPROCESS_CATEGORY = "com.hazelcast.jet.python";

    public void warning(String message) {
        stage.warning("[" + prefix + "] " + message);
    }

    public OutputLog outputOf(String process) {
        return new OutputLog(line -> {
            if (subprocesses.isFineEnabled()) {
                subprocesses.fine("[" + prefix + " " + process + "] " + line);
            }
        });
    }
}
