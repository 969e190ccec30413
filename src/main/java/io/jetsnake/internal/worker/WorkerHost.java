package io.jetsnake.internal.worker;

import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.Supervisor;
import java.nio.file.Path;

/**
 * What a finished set-up offers for starting workers.
 *
 * @param command lacks only its last argument, the socket to connect to
 * @param directory private, for sockets and stack dumps
 */
public record WorkerHost(Supervisor supervisor, Command command, Path directory) {}
