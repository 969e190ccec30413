package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** The submitter's side of a stage: attaches its files to the pipeline, and notes what it needs to know of that. */
public final class PythonStages {
    private PythonStages() {}

    public static StageSettings prepare(GeneralStage<?> upstream, StageSettings settings) {
        try {
            return Uploads.attach(settings, upload -> attach(upstream.getPipeline(), upload))
                    .with(Setting.SOURCE_IDLE_TIMEOUT, JetInternals.idleTimeoutBefore(upstream));
        } catch (IOException | Failure e) {
            throw new JetException("Cannot upload the Python project "
                    + settings.get(Setting.PROJECT).location() + ": " + Failure.describe(e));
        }
    }

    private static String attach(Pipeline pipeline, Upload upload) {
        String prefix = "jetsnake-" + upload.sha256() + "-";
        String id = JetInternals.attachmentIds(pipeline).stream()
                .filter(known -> known.startsWith(prefix))
                .findAny()
                // A JobConfig refuses an id that it has seen, and users submit several pipelines with one config.
                .orElseGet(() ->
                        prefix + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        JetInternals.attach(pipeline, id, upload.file());
        return id;
    }
}
