package io.jetsnake.internal.jet;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.internal.hazelcast.Pipelines;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.spec.StageSettings;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** The submitter's side of a stage: attaches its files to the pipeline, and notes what it needs to know of that. */
public final class PythonStages {
    private PythonStages() {}

    public static StageSettings prepare(GeneralStage<?> upstream, StageSettings settings) {
        return upload(
                        settings.isKeyed() ? withInput(upstream, settings) : withRoutingKey(upstream, settings),
                        upload -> attach(upstream.getPipeline(), upload))
                .with(Setting.SOURCE_IDLE_TIMEOUT, Pipelines.idleTimeoutBefore(upstream))
                .with(Setting.HAS_STREAM_SOURCE, Pipelines.hasStreamSourceBefore(upstream));
    }

    /** Puts the files to attach into the map, by their ids. */
    public static StageSettings prepare(Map<String, File> attachments, StageSettings settings) {
        return upload(settings, upload -> {
            String id = newId(upload);
            attachments.put(id, upload.file());
            return id;
        });
    }

    /** For a stateful stage that has just been added. */
    public static <S extends GeneralStage<?>> S routedByKey(S stage) {
        Pipelines.ignoreRebalance(stage);
        return stage;
    }

    private static StageSettings withRoutingKey(GeneralStage<?> upstream, StageSettings settings) {
        FunctionEx<Object, ?> key = settings.get(Setting.UPDATABLE) ? Pipelines.rebalanceKeyOf(upstream) : null;
        return key == null ? settings : settings.with(Setting.ROUTING_KEY_FN, key);
    }

    private static StageSettings withInput(GeneralStage<?> upstream, StageSettings settings) {
        TimeMode mode = Pipelines.hasTimestamps(upstream)
                ? TimeMode.EVENT
                : upstream instanceof StreamStage ? TimeMode.PROCESSING : TimeMode.BATCH;
        // In a stream, the DAG's hook sees to it that bounded inputs count once.
        return settings.with(Setting.TIME_MODE, mode)
                .with(
                        Setting.BATCH_SOURCES,
                        Pipelines.hasStreamSourceBefore(upstream) ? List.of() : Pipelines.batchSourcesBefore(upstream));
    }

    private static StageSettings upload(StageSettings settings, Function<Upload, String> attach) {
        try {
            return Uploads.attach(settings, attach).with(Setting.LIBRARY_VERSION, LibraryVersion.CURRENT);
        } catch (IOException | Failure e) {
            throw new JetException("Cannot upload the Python project "
                    + settings.get(Setting.PROJECT).location() + ": " + Failure.describe(e));
        }
    }

    private static String attach(Pipeline pipeline, Upload upload) {
        String id = Pipelines.attachmentIds(pipeline).stream()
                .filter(known -> known.startsWith(prefixOf(upload)))
                .findAny()
                .orElseGet(() -> newId(upload));
        Pipelines.attach(pipeline, id, upload.file());
        return id;
    }

    /** A JobConfig refuses an id that it has seen, and users submit several pipelines with one config. */
    private static String newId(Upload upload) {
        return prefixOf(upload) + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    private static String prefixOf(Upload upload) {
        return "jetsnake-" + upload.sha256() + "-";
    }
}
