package io.jetsnake;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Remedies;
import io.jetsnake.internal.checkpoint.StartOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a named stream keeps its checkpoints, and which one it starts from. By default it goes on from its latest.
 *
 * <pre>{@code
 * CheckpointConfig checkpoints = new CheckpointConfig().setDirectory("/shared/checkpoints").setReplace(true);
 * PythonJobs.newJob(hazelcast, pipeline, new JobConfig().setName("fraud"), checkpoints);
 * }</pre>
 */
public final class CheckpointConfig {
    private @Nullable String directory;
    private boolean isFresh;
    private boolean replaces;
    private String from = "";
    private long number;
    private final List<String> dropped = new ArrayList<>();

    /**
     * A directory that all members share, or {@code s3://BUCKET/PREFIX}. Each stream has a folder in it. With {@code "memory"}, the
     * job takes no checkpoints, and its snapshots end with it.
     *
     * <p>The default is this process's {@code JETSNAKE_CHECKPOINT_DIR}, or else the members' own directory.
     */
    public CheckpointConfig setDirectory(String directory) {
        this.directory = CheckpointPaths.checked(directory);
        return this;
    }

    /** Starts with no state, and with the sources at their starts. The earlier checkpoints are pruned as new ones come. */
    public CheckpointConfig setFresh(boolean fresh) {
        isFresh = fresh;
        return this;
    }

    /** Stops a job of the same name with a last checkpoint first. If the new pipeline could not take its state, that job goes on. */
    public CheckpointConfig setReplace(boolean replace) {
        replaces = replace;
        return this;
    }

    /** Lets the state of these stages go if it has no owner in the pipeline, or another shape. State that fits is kept. */
    public CheckpointConfig drop(String... stages) {
        for (String stage : stages) {
            dropped.add(requireNonNull(stage, "a stage's name must not be null"));
        }
        return this;
    }

    /** Chooses one of the stream's earlier checkpoints. The output since then is written again. */
    public CheckpointConfig startFrom(long checkpoint) {
        number = Arguments.inRange(checkpoint, 1, Long.MAX_VALUE, "the checkpoint's number");
        return this;
    }

    /** Chooses a copy, or another stream's checkpoints: by its name in the directory, or by its absolute path or URL. */
    public CheckpointConfig startFrom(String nameOrLocation) {
        from = CheckpointPaths.checkedReference(Arguments.text(nameOrLocation, "nameOrLocation"));
        return this;
    }

    /** Chooses the one that {@link PythonJobs#stop} has returned, perhaps for a job of another name. */
    public CheckpointConfig startFrom(Checkpoint checkpoint) {
        return startFrom(checkpoint.location()).startFrom(checkpoint.number());
    }

    boolean replaces() {
        return replaces;
    }

    StartOptions options() {
        String root = directory != null ? directory : Objects.requireNonNullElse(CheckpointPaths.fromEnvironment(), "");
        return new StartOptions(root, isFresh, from, number, List.copyOf(dropped), Remedies.JAVA);
    }
}
