package io.jetsnake.client;

import com.hazelcast.config.Config;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.CommitLog;
import io.jetsnake.internal.checkpoint.Copies;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Pruning;
import io.jetsnake.internal.checkpoint.Slot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lists, copies and deletes checkpoints from this machine, with no cluster. A stream is given by its name or by its folder. */
public final class CheckpointFolders {
    private final List<String> roots;

    /**
     * One checkpoint.
     *
     * @param state what has saved something in it
     * @param damage what is wrong with its record, or nothing
     */
    public record Listed(
            String name,
            String location,
            long number,
            @Nullable Instant time,
            long keys,
            long bytes,
            List<String> state,
            String damage) {}

    /** @param directory null for that of the environment, or else for both an embedded member's and that of {@code jetsnake member} */
    public CheckpointFolders(@Nullable String directory, String cluster) {
        String given = explaining(
                () -> directory == null ? CheckpointPaths.fromEnvironment() : CheckpointPaths.checked(directory));
        if (CheckpointPaths.MEMORY.equals(given)) {
            throw new UsageException("snapshots in memory have no files. Name a directory with --dir");
        }
        this.roots = given != null
                ? List.of(given)
                : List.of(CheckpointPaths.checked(CheckpointPaths.DEFAULT), CheckpointPaths.lasting(cluster));
    }

    /** Gives a member this directory, or else the one that its settings name, or else a lasting one. */
    public static void configure(Config member, @Nullable String directory) {
        member.setProperty(
                CheckpointPaths.PROPERTY,
                explaining(() -> directory != null
                        ? CheckpointPaths.checked(directory)
                        : CheckpointPaths.ofMember(
                                member::getProperty, CheckpointPaths.lasting(member.getClusterName()))));
    }

    public List<String> roots() {
        return roots;
    }

    /** Those of one stream, or for null of all. */
    public List<Listed> list(@Nullable String stream) {
        return explaining(() -> stream != null
                ? listed(stream, find(stream))
                : roots.stream()
                        .flatMap(root -> CheckpointPaths.namesIn(root).stream()
                                .flatMap(name -> listed(name, CheckpointPaths.of(root, name)).stream()))
                        .toList());
    }

    /** Returns where the copy is. A name puts it beside the stream. The number is 0 for the latest. */
    public String copy(String stream, long number, String target) {
        return explaining(() -> {
            String from = find(stream);
            String to = CheckpointPaths.find(
                    from.substring(0, from.lastIndexOf('/')), CheckpointPaths.checkedReference(target));
            try (CheckpointFiles source = new CheckpointFiles(from);
                    CheckpointFiles copy = new CheckpointFiles(to)) {
                Copies.copy(source, number, copy);
                return to;
            }
        });
    }

    /** Returns the stream's folder. The number is 0 for all of its checkpoints. */
    public String delete(String stream, long number, boolean isForced) {
        return explaining(() -> {
            try (CheckpointFiles files = new CheckpointFiles(find(stream))) {
                if (number == 0) {
                    Pruning.deleteAll(files, isForced);
                } else {
                    Pruning.deleteEarlier(files, number);
                }
                return files.location();
            }
        });
    }

    private String find(String stream) {
        List<String> places = roots.stream()
                .map(root -> CheckpointPaths.find(root, CheckpointPaths.checkedReference(stream)))
                .distinct()
                .toList();
        List<String> found = places.stream().filter(CheckpointFolders::hasLog).toList();
        if (found.size() != 1) {
            throw new UsageException((found.isEmpty()
                            ? "there are no checkpoints in " + String.join(" or ", places)
                            : "there are checkpoints in both " + String.join(" and ", found))
                    + ". Name the directory with --dir, or the members' cluster with --cluster-name");
        }
        return found.get(0);
    }

    private static boolean hasLog(String location) {
        try (CheckpointFiles files = new CheckpointFiles(location)) {
            return new CommitLog(files).lastNumber() > 0;
        }
    }

    private static List<Listed> listed(String name, String location) {
        try (CheckpointFiles files = new CheckpointFiles(location)) {
            CommitLog log = new CommitLog(files);
            List<Listed> all = new ArrayList<>();
            for (Manifest each : log.checkpoints()) {
                List<String> state = each.slots().stream()
                        .filter(Slot::needsOwner)
                        .map(Slot::label)
                        .toList();
                all.add(new Listed(name, location, each.number(), each.time(), each.keys(), each.bytes(), state, ""));
            }
            try {
                log.last();
            } catch (CheckpointFiles.Damaged e) {
                all.add(new Listed(name, location, log.lastNumber(), null, 0, 0, List.of(), Failure.describe(e)));
            }
            return all;
        }
    }

    private static <T extends @Nullable Object> T explaining(Supplier<T> work) {
        try {
            return work.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        } catch (Failure e) {
            throw new RunFailedException(String.valueOf(e.getMessage()));
        }
    }
}
