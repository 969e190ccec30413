package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** The submitter's side of a stage: attaches its files to the pipeline, and notes what it needs to know of that. */
public final class PythonStages {
    private PythonStages() {}

    public static StageSettings prepare(GeneralStage<?> upstream, StageSettings settings) {
        try {
            return Uploads.attach(
                            settings.isKeyed() ? withInput(upstream, settings) : settings,
                            upload -> attach(upstream.getPipeline(), upload))
                    .with(Setting.SOURCE_IDLE_TIMEOUT, JetInternals.idleTimeoutBefore(upstream));
        } catch (IOException | Failure e) {
            throw new JetException("Cannot upload the Python project "
                    + settings.get(Setting.PROJECT).location() + ": " + Failure.describe(e));
        }
    }

    /** For a stateful stage that has just been added. */
    public static <S extends GeneralStage<?>> S routedByKey(S stage) {
        JetInternals.ignoreRebalance(stage);
        return stage;
    }

    private static StageSettings withInput(GeneralStage<?> upstream, StageSettings settings) {
        TimeMode mode = JetInternals.hasTimestamps(upstream)
                ? TimeMode.EVENT
                : upstream instanceof StreamStage ? TimeMode.PROCESSING : TimeMode.BATCH;
        return settings.with(Setting.TIME_MODE, mode)
                .with(Setting.BATCH_SOURCES, JetInternals.batchSourcesBefore(upstream))
                .with(Setting.HAS_STREAM_SOURCE, JetInternals.hasStreamSourceBefore(upstream));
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
