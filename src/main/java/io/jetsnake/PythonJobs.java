package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.StreamJobs;
import io.jetsnake.internal.project.Archive;
import io.jetsnake.internal.project.ClassPath;
import io.jetsnake.internal.project.ProjectFiles;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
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
     * <p>A config cannot tell Jet's defaults from the same values set on purpose. For a stream that is to take no snapshots,
     * or to end at a failure, use Jet's own {@code newJob}.
     *
     * @param config is changed, so give each job its own
     */
    public static Job newJob(HazelcastInstance hazelcast, Pipeline pipeline, JobConfig config) {
        requireNonNull(hazelcast, "hazelcast must not be null");
        requireNonNull(pipeline, "pipeline must not be null");
        requireNonNull(config, "config must not be null");
        DagHook.of(pipeline);
        if (StreamJobs.isStream(pipeline)) {
            if (config.getProcessingGuarantee() == ProcessingGuarantee.NONE) {
                config.setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE);
            }
            StreamJobs.keepingState(pipeline, config);
        }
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
