package io.jetsnake.internal.stage;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.worker.WorkerSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** The submitter's side of a stage: packs the project, attaches it to the pipeline and describes the vertex. */
public final class PythonStages {
    private PythonStages() {}

    public static ProcessorMetaSupplier prepare(Pipeline pipeline, Path project, WorkerSpec worker) {
        return ProcessorMetaSupplier.of(new PythonSupplier(new StageSpec(attach(pipeline, project), worker)));
    }

    private static String attach(Pipeline pipeline, Path project) {
        Upload upload;
        try {
            upload = Upload.of(ProjectFiles.of(project));
        } catch (IOException | Failure e) {
            throw new JetException("Cannot pack the Python project " + project + ": " + Failure.describe(e));
        }
        String prefix = "jetsnake-" + upload.sha256() + "-";
        for (String id : JetInternals.attachmentIds(pipeline)) {
            if (id.startsWith(prefix)) {
                return id;
            }
        }
        // A JobConfig refuses an id that it has seen, and users submit several pipelines with one config.
        String id = prefix + Long.toHexString(ThreadLocalRandom.current().nextLong());
        JetInternals.attach(pipeline, id, upload.file());
        return id;
    }
}
