package io.jetsnake.internal.stage;

import static java.util.stream.Collectors.joining;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.environment.EnvironmentSpec;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.project.Upload;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The submitter's side of a stage: packs its files, attaches them to the pipeline and describes the vertex. */
public final class PythonStages {
    private static final int LARGEST_FILES_SHOWN = 5;

    private PythonStages() {}

    public static ProcessorMetaSupplier prepare(
            Pipeline pipeline, StageSpec spec, @Nullable Plugin plugin, long maxUploadSize) {
        try {
            EnvironmentSpec attached = attachAll(pipeline, spec.environment(), maxUploadSize);
            return new PythonMetaSupplier(spec.with(attached), plugin);
        } catch (IOException | Failure e) {
            throw new JetException("Cannot upload the Python project "
                    + spec.environment().project().location() + ": " + Failure.describe(e));
        }
    }

    /** For {@link StageSpec#sourceIdleTimeout}. */
    public static Duration idleTimeoutBefore(GeneralStage<?> upstream) {
        return JetInternals.idleTimeoutBefore(upstream);
    }

    private static EnvironmentSpec attachAll(Pipeline pipeline, EnvironmentSpec spec, long maxUploadSize)
            throws IOException {
        List<FileSystem> jars = new ArrayList<>();
        try {
            Map<FileSource, List<ProjectFiles.Entry>> uploads = new HashMap<>();
            for (FileSource source : spec.sources()) {
                if (source.location().isUploaded()) {
                    uploads.put(source, ProjectFiles.of(source.location().open(jars), source.name()));
                }
            }
            checkSize(uploads.values().stream().flatMap(List::stream).toList(), maxUploadSize);
            Map<FileSource, FileSource> attached = new HashMap<>();
            for (var upload : uploads.entrySet()) {
                attached.put(upload.getKey(), attach(pipeline, upload.getKey(), Upload.of(upload.getValue())));
            }
            return spec.withSources(source -> attached.getOrDefault(source, source));
        } finally {
            for (FileSystem jar : jars) {
                jar.close();
            }
        }
    }

    private static void checkSize(List<ProjectFiles.Entry> entries, long limit) {
        long size = entries.stream().mapToLong(ProjectFiles.Entry::size).sum();
        if (size > limit) {
            String largest = entries.stream()
                    .filter(entry -> !entry.directory())
                    .sorted(Comparator.comparingLong(ProjectFiles.Entry::size).reversed())
                    .limit(LARGEST_FILES_SHOWN)
                    .map(entry -> "\n  " + entry.name() + " (" + entry.size() + " bytes)")
                    .collect(joining());
            throw new Failure("it has " + size + " bytes, over the limit of " + limit + ". List what is not needed in "
                    + ".jetsnakeignore, give large files to addFile as http: or local:, or call setMaxUploadSize. "
                    + "The largest files are:" + largest);
        }
    }

    private static FileSource attach(Pipeline pipeline, FileSource source, Upload upload) {
        String prefix = "jetsnake-" + upload.sha256() + "-";
        String id = JetInternals.attachmentIds(pipeline).stream()
                .filter(known -> known.startsWith(prefix))
                .findAny()
                // A JobConfig refuses an id that it has seen, and users submit several pipelines with one config.
                .orElseGet(() ->
                        prefix + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        JetInternals.attach(pipeline, id, upload.file());
        return new FileSource(source.name(), source.location(), upload.sha256(), id);
    }
}
