package io.jetsnake.internal.environment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import io.jetsnake.internal.project.Archive;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * The private directory of one attempt to set up one stage.
 *
 * @param sockets usually the root itself; another directory if the root's path is too long for a socket
 */
record RunDirectory(Path root, Path sockets) {
    private static final String PREFIX = "jetsnake-run-";

    /** Our Python package is one resource, since those of a job jar cannot be listed. */
    private static final String LIBRARY = "/io/jetsnake/internal/jetsnake-python.jar";
    /** A socket's path may have about 100 bytes, its own name included. */
    private static final int MAX_SOCKET_DIRECTORY = 84;
    /** A directory is unlocked between its creation and its supervisor's start. */
    private static final Duration MIN_AGE_TO_SWEEP = Duration.ofMinutes(1);

    /** Spreads stages over the parents, which may be separate disks. */
    static RunDirectory create(List<Path> parents, Logs logs) {
        List<Path> candidates = new ArrayList<>(parents);
        Collections.shuffle(candidates);
        List<String> reasons = new ArrayList<>();
        for (Path parent : candidates) {
            try {
                return create(parent);
            } catch (IOException e) {
                logs.warning("Skipping " + parent + " as a work directory: " + e);
                reasons.add(e.toString());
            }
        }
        throw new PermanentFailure(
                "none of the work directories " + parents + " is usable: " + String.join("; ", reasons)
                        + ". Name another in JETSNAKE_LOCAL_DIRS or the member property jetsnake.local.dirs");
    }

    private static RunDirectory create(Path parent) throws IOException {
        if (parent.toString().contains(":")) {
            throw new IOException("a path with a colon cannot be on PATH");
        }
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        Path root = Files.createTempDirectory(parent, PREFIX).toRealPath();
        if (root.toString().getBytes(UTF_8).length <= MAX_SOCKET_DIRECTORY) {
            return new RunDirectory(root, root);
        }
        try {
            return new RunDirectory(root, Files.createTempDirectory(Path.of("/tmp"), PREFIX));
        } catch (IOException e) {
            Files.delete(root);
            throw new IOException(parent + " is too long a path for sockets, and /tmp cannot be used instead", e);
        }
    }

    Path project() {
        return root.resolve("project");
    }

    Path venv() {
        return root.resolve("venv");
    }

    Path library() {
        return root.resolve("lib");
    }

    /** The script that starts any of our Python processes. */
    Path launcher() {
        return library().resolve("jetsnake/_launch.py");
    }

    /** Installs our Python package here, and starts the supervisor from it. */
    Supervisor startSupervisor(String python, Logs logs, Executor background, Deadline deadline) throws IOException {
        try (InputStream packed = RunDirectory.class.getResourceAsStream(LIBRARY)) {
            if (packed == null) {
                throw new FileNotFoundException(LIBRARY + " is missing. Ship the whole of jetsnake.jar");
            }
            Archive.unpack(packed, library(), deadline);
        }
        try {
            return Supervisor.start(python, launcher(), root, logs, background);
        } catch (IOException e) {
            throw Interpreter.unusable(
                    python,
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage()));
        }
    }

    /** The supervisor has the root from its start; a separate directory for sockets it must be told of. */
    void handOverSockets(Supervisor supervisor, Deadline deadline) throws IOException {
        if (!sockets.equals(root)) {
            supervisor.own(sockets);
            if (supervisor.tryLock(sockets, true, deadline) == null) {
                throw new IOException(sockets + " has disappeared");
            }
        }
    }

    void delete() throws IOException {
        Directories.delete(root);
        Directories.delete(sockets);
    }

    /** Removes this user's neighbouring run directories that no supervisor holds, as a host crash leaves them. */
    void sweepNeighbours(Supervisor supervisor, Deadline deadline) throws IOException {
        sweepAround(root, supervisor, deadline);
        if (!sockets.equals(root)) {
            sweepAround(sockets, supervisor, deadline);
        }
    }

    private void sweepAround(Path own, Supervisor supervisor, Deadline deadline) throws IOException {
        try (DirectoryStream<Path> neighbours =
                Files.newDirectoryStream(requireNonNull(own.getParent()), PREFIX + "*")) {
            for (Path neighbour : neighbours) {
                try (var lock = isOldAndOurs(neighbour) ? supervisor.tryLock(neighbour, false, deadline) : null) {
                    if (lock != null) {
                        Directories.delete(neighbour);
                    }
                }
            }
        }
    }

    private boolean isOldAndOurs(Path directory) throws IOException {
        try {
            Instant modified =
                    Files.getLastModifiedTime(directory, NOFOLLOW_LINKS).toInstant();
            return modified.isBefore(Instant.now().minus(MIN_AGE_TO_SWEEP))
                    && Files.isDirectory(directory, NOFOLLOW_LINKS)
                    && Files.getOwner(directory, NOFOLLOW_LINKS).equals(Files.getOwner(root));
        } catch (NoSuchFileException e) {
            return false;
        }
    }
}
