package io.jetsnake;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.internal.project.Archive;
import io.jetsnake.internal.project.ClassPath;
import io.jetsnake.internal.project.ProjectFiles;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a job for members that do not have Jetsnake on their class path.
 *
 * <pre>{@code
 * hazelcast.getJet().newJob(pipeline, PythonJobs.withLibrary(new JobConfig()));
 * }</pre>
 *
 * <p>Choose this when your application submits jobs to a cluster that you would rather not change. Each job then has its own
 * version of Jetsnake. It is not needed with {@code jetsnake submit}, or if {@code jetsnake.jar} is on the members.
 */
public final class PythonJobs {
    private static @Nullable File library;

    private PythonJobs() {}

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
