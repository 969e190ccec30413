package io.jetsnake.client.member;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.jet.CheckpointPlan;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Marks a folder as one stream's, with an empty file named {@code .stream-JOB-EXECUTION}. A job's own cluster knows whether it
 * has ended. For other clusters, its coordinator keeps that file locked while it runs. A stream with checkpoints has a second
 * file, {@code .stream-JOB-EXECUTION-of-STREAM}, since a later job of that stream takes the folder along with the checkpoints.
 */
final class FolderClaim {
    private static final Pattern MARKER = Pattern.compile("\\.stream-(\\d{1,19})-\\d+");

    private final Path marker;
    private final FileChannel channel;
    private final String ofStream;

    /** For the coordinator. Throws if another stream has the folder. */
    FolderClaim(Path folder, ProcessorMetaSupplier.Context context) throws IOException {
        this.marker = markerOf(Files.createDirectories(folder), context);
        Long stream = CheckpointPlan.streamIdOf(context);
        this.ofStream = stream == null ? "" : "-of-" + stream;
        // Of two streams that start together, the second has to see the first. Between clusters, both may be refused.
        synchronized (OutputFolder.lockOf(context.hazelcastInstance())) {
            this.channel = FileChannel.open(marker, CREATE, WRITE);
            try {
                tryLock(channel);
                if (stream != null) {
                    Files.write(Path.of(marker + ofStream), new byte[0]);
                }
                displaceOthers(folder, context);
            } catch (IOException | RuntimeException e) {
                release(true);
                throw e;
            }
        }
    }

    /** Whether this member sees the folder that the coordinator has claimed. */
    static boolean isVisible(Path folder, ProcessorMetaSupplier.Context context) {
        return Files.exists(markerOf(folder, context));
    }

    /** @param hasEnded false for a job that may go on, which keeps the folder */
    void release(boolean hasEnded) throws IOException {
        channel.close();
        if (hasEnded) {
            Files.deleteIfExists(marker);
            Files.deleteIfExists(Path.of(marker + ofStream));
        }
    }

    private void displaceOthers(Path folder, ProcessorMetaSupplier.Context context) throws IOException {
        for (Path file : Directories.list(folder)) {
            Matcher name = MARKER.matcher(String.valueOf(file.getFileName()));
            if (name.matches() && !file.equals(marker)) {
                long id = Long.parseUnsignedLong(name.group(1));
                boolean isOurs =
                        id == context.jobId() || (!ofStream.isEmpty() && Files.exists(Path.of(file + ofStream)));
                if (isOurs && isLocked(file)) { // This member may be the one that was left behind.
                    continue;
                }
                Job other = context.hazelcastInstance().getJet().getJob(id);
                if (!isOurs
                        && (other == null ? isLocked(file) : !other.getStatus().isTerminal())) {
                    throw new JetException(
                            (other == null ? "a stream of another cluster" : "the job " + other.getName())
                                    + " writes to the folder " + folder + ". Give each stream a folder of its own");
                }
                for (Path own : Directories.list(folder)) {
                    if (own.equals(file) || own.toString().startsWith(file + "-of-")) {
                        Files.deleteIfExists(own);
                    }
                }
            }
        }
    }

    private static boolean isLocked(Path file) throws IOException {
        try (FileChannel probe = FileChannel.open(file, WRITE)) {
            return !tryLock(probe);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** A file system without locks is left to the cluster's own knowledge. No two jobs' files have the same names in any case. */
    private static boolean tryLock(FileChannel file) {
        try {
            return file.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        } catch (IOException e) {
            return true;
        }
    }

    private static Path markerOf(Path folder, ProcessorMetaSupplier.Context context) {
        return folder.resolve(".stream-" + Long.toUnsignedString(context.jobId()) + "-"
                + Long.toUnsignedString(context.executionId()));
    }
}
