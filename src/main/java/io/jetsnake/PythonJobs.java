package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.dag.CheckpointedStart;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.CheckpointedJobs;
import io.jetsnake.internal.jet.JobStops;
import io.jetsnake.internal.jet.StreamJobs;
import io.jetsnake.internal.project.Archive;
import io.jetsnake.internal.project.ClassPath;
import io.jetsnake.internal.project.ProjectFiles;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Submits a job with Jetsnake and with safe settings.
 *
 * <pre>{@code
 * PythonJobs.newJob(hazelcast, pipeline, new JobConfig().setName("fraud"));
 * }</pre>
 *
 * <p>Members that have Jetsnake on their class path use that one. On others, each job has its own version.
 */
public final class PythonJobs {
    private static @Nullable File library;

    private PythonJobs() {}

    /** Like {@link #newJob(HazelcastInstance, Pipeline, JobConfig)} with a new config. */
    public static Job newJob(HazelcastInstance hazelcast, Pipeline pipeline) {
        return newJob(hazelcast, pipeline, new JobConfig());
    }

    /**
     * Submits the pipeline from a member or a client, and {@linkplain #withLibrary ships Jetsnake} if the cluster takes uploads.
     *
     * <p>A stream without a processing guarantee gets {@code EXACTLY_ONCE}. A failure suspends it with its state kept, so
     * {@link Job#join} goes on waiting, and {@link Job#getSuspensionCause} tells the reason. From Hazelcast 5.7 on, it takes a
     * snapshot before its first item, unless it also has a bounded source. A batch job keeps Jet's settings.
     *
     * <p>A stream with a name takes checkpoints, and goes on from the latest that an earlier job of that name has left. This returns
     * once the members have read that, and throws a {@link JetException} if the pipeline cannot go on from it.
     *
     * <p>A config cannot tell Jet's defaults from the same values set on purpose. For a stream that is to take no snapshots,
     * or to end at a failure, use Jet's own {@code newJob}.
     *
     * @param config is changed, so give each job its own
     */
    public static Job newJob(HazelcastInstance hazelcast, Pipeline pipeline, JobConfig config) {
        return start(hazelcast, pipeline, config, null);
    }

    /** Like {@link #newJob(HazelcastInstance, Pipeline, JobConfig)}, for a named stream whose checkpoints need settings. */
    public static Job newJob(
            HazelcastInstance hazelcast, Pipeline pipeline, JobConfig config, CheckpointConfig checkpoints) {
        return start(hazelcast, pipeline, config, requireNonNull(checkpoints, "checkpoints must not be null"));
    }

    /**
     * Ends a stream with a last checkpoint, from which the next job of its name goes on. It returns once that job has cleaned up.
     * A job that a failure has suspended ends with the checkpoint that it has, if it has any.
     *
     * @throws JetException if the job takes no checkpoints, or if the last one fails. Then the job is only suspended.
     */
    public static Optional<Checkpoint> stop(HazelcastInstance hazelcast, Job job) {
        try {
            return Checkpoint.of(CheckpointedJobs.stop(hazelcast, job, JobStops.MAX_SUSPENSION_TIME));
        } catch (Failure e) {
            throw new JetException("The job cannot be stopped: " + e.getMessage());
        }
    }

    /** The checkpoint that the job has last started or restarted from. There is none for one that has started anew, or has ended. */
    public static Optional<Checkpoint> resumedFrom(HazelcastInstance hazelcast, Job job) {
        return Checkpoint.of(CheckpointedJobs.resumedFrom(hazelcast, job));
    }

    /**
     * Ships Jetsnake with the job, from wherever it was loaded: its own jar, a jar that it was merged into, or one within a
     * Spring Boot jar. Your own classes still need {@link JobConfig#addClass}.
     *
     * @return the config that it was given
     */
    public static JobConfig withLibrary(JobConfig config) {
        File jar = library();
        return config.getResourceConfigs().containsKey(jar.getName()) ? config : config.addJar(jar);
    }

    private static Job start(
            HazelcastInstance hazelcast, Pipeline pipeline, JobConfig config, @Nullable CheckpointConfig given) {
        requireNonNull(hazelcast, "hazelcast must not be null");
        requireNonNull(pipeline, "pipeline must not be null");
        requireNonNull(config, "config must not be null");
        boolean isStream = StreamJobs.isStream(pipeline);
        // Hazelcast Enterprise's exported snapshot would be left unread.
        boolean mayResume = isStream && config.getName() != null && config.getInitialSnapshotName() == null;
        Arguments.require(
                mayResume || given == null, "checkpoints are for a stream with a name, and with no initial snapshot");
        DagHook.of(pipeline);
        if (isStream) {
            if (config.getProcessingGuarantee() == ProcessingGuarantee.NONE) {
                config.setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE);
            }
            StreamJobs.keepingState(pipeline, config);
        }
        if (!mayResume) {
            return submit(hazelcast, pipeline, config);
        }
        CheckpointConfig checkpoints = given == null ? new CheckpointConfig() : given;
        CheckpointedStart start = new CheckpointedStart(hazelcast, pipeline, checkpoints.options());
        try {
            if (checkpoints.replaces()) {
                start.replace(config.getName());
            }
            return start.submit(() -> submit(hazelcast, pipeline, start.configure(config)), () -> false);
        } catch (Failure e) {
            throw new JetException(start.explain(e));
        }
    }

    private static Job submit(HazelcastInstance hazelcast, Pipeline pipeline, JobConfig config) {
        try {
            return hazelcast.getJet().newJob(pipeline, withLibrary(config));
        } catch (JetException e) {
            config.getResourceConfigs().remove(library().getName());
            if (!StreamJobs.isUploadRefusal(e) || !config.getResourceConfigs().isEmpty()) {
                throw e;
            }
            return hazelcast.getJet().newJob(pipeline, config); // The members may have it on their class path.
        }
    }

    /** A config reads the file at each submission, so it stays until the JVM exits. */
    private static synchronized File library() {
        try (ClassPath resources = new ClassPath()) {
            if (library == null || !library.exists()) {
                File jar = Files.createTempFile("jetsnake-library-", ".jar").toFile();
                jar.deleteOnExit();
                Archive.pack(
                        ProjectFiles.of(resources.openPackageOf(PythonJobs.class), "io/jetsnake"),
                        new BufferedOutputStream(Files.newOutputStream(jar.toPath())));
                library = jar;
            }
            return library;
        } catch (IOException e) {
            throw new JetException("Cannot pack Jetsnake for the job: " + e.getMessage(), e);
        }
    }
}
