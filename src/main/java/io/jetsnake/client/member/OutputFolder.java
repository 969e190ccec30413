package io.jetsnake.client.member;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.ConsumerEx;
import com.hazelcast.jet.JetException;
import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * A folder whose output appears only when its job has succeeded. The job writes into a hidden folder within it. Each step
 * runs on every member, whether or not they share the folder.
 *
 * @param mode "error", "append" or "overwrite"
 * @param prefix of the names of this job's files, and of no other's
 */
public record OutputFolder(String directory, String mode, String prefix) implements Serializable {
    /** What is to be done. */
    public enum Step {
        CHECK,
        COMMIT,
        DISCARD
    }

    public ConsumerEx<HazelcastInstance> task(Step step) {
        return new Work(this, step);
    }

    private void perform(Step step) throws IOException {
        Path folder = Path.of(directory);
        Path hidden = folder.resolve("." + prefix);
        if (step != Step.DISCARD) {
            check(folder);
        }
        if (step == Step.CHECK) {
            return;
        }
        for (Path file : Directories.list(hidden)) {
            try {
                if (step == Step.COMMIT && !nameOf(file).startsWith(".")) { // The workers' own are hidden.
                    Files.move(file, folder.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
                } else {
                    Files.delete(file);
                }
            } catch (NoSuchFileException e) { // Another member that shares the folder was first.
            }
        }
        Files.deleteIfExists(hidden);
        if (step == Step.COMMIT) {
            for (Path old : mode.equals("overwrite") ? othersIn(folder) : List.<Path>of()) {
                Files.deleteIfExists(old);
            }
            Files.createDirectories(folder);
        }
    }

    private void check(Path folder) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new JetException(
                    folder + " is a file, and output goes into a folder. Remove it, or choose another path");
        }
        for (Path other : othersIn(folder)) {
            if (mode.equals("error")) {
                throw new JetException("the folder " + folder + " already has " + other.getFileName()
                        + ". Choose another folder, or say mode='append'. A job that ends also takes mode='overwrite'");
            }
            if (mode.equals("overwrite") && !(nameOf(other).startsWith("part-") && !Files.isDirectory(other))) {
                throw new JetException("mode='overwrite' replaces only files named part-*, and the folder " + folder
                        + " has " + other.getFileName() + ". Remove that, or choose another folder");
            }
        }
    }

    private List<Path> othersIn(Path folder) throws IOException {
        return Directories.list(folder).stream()
                .filter(entry -> !nameOf(entry).startsWith(".")
                        && !nameOf(entry).startsWith(prefix)
                        && !nameOf(entry).equals("_SUCCESS"))
                .toList();
    }

    private static String nameOf(Path entry) {
        return String.valueOf(entry.getFileName());
    }

    /** Held while a folder is looked at and changed. It is in the user context, since a job may have statics of its own. */
    static Object lockOf(HazelcastInstance member) {
        return member.getUserContext().computeIfAbsent("jetsnake.folders", unused -> new Object());
    }

    private record Work(OutputFolder folder, Step step) implements ConsumerEx<HazelcastInstance> {
        @Override
        public void acceptEx(HazelcastInstance member) throws IOException {
            // So that of two jobs which end together, the second sees the first one's output.
            synchronized (lockOf(member)) {
                folder.perform(step);
            }
        }
    }
}
