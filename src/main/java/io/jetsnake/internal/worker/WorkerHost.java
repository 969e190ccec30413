package io.jetsnake.internal.worker;

import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.Supervisor;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a finished set-up offers for starting workers.
 *
 * @param commands for each worker's index; they lack only their last argument, the socket to connect to
 * @param directory private, for sockets and stack dumps
 * @param settings what every worker is told besides its {@link StageSettings}
 * @param forkServer to fork workers from; null if each starts its own interpreter
 */
public record WorkerHost(
        Supervisor supervisor,
        IntFunction<Command> commands,
        Path directory,
        Map<String, Object> settings,
        @Nullable ForkServer forkServer) {}
