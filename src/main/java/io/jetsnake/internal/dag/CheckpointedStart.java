package io.jetsnake.internal.dag;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Claimant;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.hazelcast.Pipelines;
import io.jetsnake.internal.jet.CheckpointedJobs;
import io.jetsnake.internal.jet.StreamJobs;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Submits a named stream with a processing guarantee, so that it goes on from its checkpoints and takes more. */
public final class CheckpointedStart {
    private final HazelcastInstance hazelcast;
    private final Pipeline pipeline;
    private final StartOptions options;
    private boolean hasReplaced;

    public CheckpointedStart(HazelcastInstance hazelcast, Pipeline pipeline, StartOptions options) {
        this.hazelcast = hazelcast;
        this.pipeline = pipeline;
        this.options = options;
        if (!takesCheckpoints() && options.namesCheckpoint()) {
            throw new IllegalArgumentException(
                    "a job that keeps its snapshots in memory cannot start from a checkpoint");
        }
    }

    /** Stops the job that has the name, if one has. Throws a {@link Failure}, and leaves it running, if its state does not fit. */
    public void replace(String name) {
        Job running = StreamJobs.named(hazelcast, name);
        if (running != null && !running.getStatus().isTerminal()) {
            CheckpointedJobs.giveWay(hazelcast, running, options, this::claimants);
            hasReplaced = true;
        }
    }

    /** Adds to the reason of a failed start what has become of the job before. */
    public String explain(RuntimeException failure) {
        return failure.getMessage()
                + (hasReplaced
                        ? "\nThe job that had this name was already stopped, so none runs now. Its checkpoints are kept."
                        : "");
    }

    public JobConfig configure(JobConfig config) {
        return takesCheckpoints() ? CheckpointedJobs.mark(config, options) : config;
    }

    /** The submission has to use a config from {@link #configure}. Throws a {@link Failure} if the checkpoints refuse the job. */
    public Job submit(SupplierEx<Job> submission, BooleanSupplier givenUp) {
        if (!takesCheckpoints()) {
            return submission.get();
        }
        DagHook.of(pipeline).setCheckpoints(options);
        Job job;
        try {
            job = submission.get();
        } finally {
            DagHook.of(pipeline).setCheckpoints(null);
        }
        CheckpointedJobs.awaitAdmission(hazelcast, job, givenUp);
        return job;
    }

    private boolean takesCheckpoints() {
        return !options.root().equals(CheckpointPaths.MEMORY);
    }

    /** Planning changes a pipeline, and only the cluster knows its default parallelism. So a copy is planned. */
    @SuppressWarnings("removal")
    private List<Claimant> claimants() {
        Pipeline copy = Pipelines.copyOf(hazelcast, pipeline);
        DagHook.of(copy).setCheckpoints(options);
        copy.toDag();
        return DagHook.of(copy).claimants();
    }
}
