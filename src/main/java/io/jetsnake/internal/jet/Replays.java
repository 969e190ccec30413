package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Decides whether restored state fits the input, which a source without a saved position gives again from its start. */
final class Replays {
    /** What Jet adds to a name that several stages have. */
    private static final String UNIQUE_SUFFIX = "(-\\d+)?";

    private Replays() {}

    /** Throws for a stream whose restart would go on with no state. A job from before that rule keeps running. */
    static void refuseLossOfState(StageSettings settings, ProcessorMetaSupplier.Context context) {
        if (mayLoseState(settings, context)
                && !settings.get(Setting.ALLOW_STATE_LOSS)
                && settings.has(Setting.LIBRARY_VERSION)) {
            throw new JetException(
                    "The stateful stage '" + context.vertexName() + "' is in a stream without a processing guarantee,"
                            + " which would go on with empty state whenever a member joins or leaves. Submit it with PythonJobs.newJob or"
                            + " set EXACTLY_ONCE on its JobConfig, or accept that with setAllowStateLoss(true)");
        }
    }

    /** Returns false if the state has to start over, since all of the input does. It may wait for the cluster. */
    static boolean keepsState(StageSettings settings, ProcessorSupplier.Context context, Consumer<String> warnings) {
        if (mayLoseState(settings, context)) {
            warnings.accept("the job takes no snapshots, so a restart will lose all state.");
        }
        List<String> batchSources = settings.get(Setting.BATCH_SOURCES);
        Set<String> saved = batchSources.isEmpty() ? Set.of() : JobStorage.verticesInSnapshot(context);
        List<String> replayed = batchSources.stream()
                .filter(source ->
                        saved.stream().noneMatch(vertex -> vertex.matches(Pattern.quote(source) + UNIQUE_SUFFIX)))
                .toList();
        if (replayed.isEmpty() || !saved.contains(context.vertexName())) {
            return true;
        }
        if (!settings.get(Setting.HAS_STREAM_SOURCE) && replayed.size() == batchSources.size()) {
            return false;
        }
        if (!JobMetadata.isForced(context)) {
            throw new JetException("The batch sources " + replayed + " start over while others go on, so the state of '"
                    + context.vertexName() + "' would count their items twice. Submit the job anew, or accept that with"
                    + " 'jetsnake resume --force'");
        }
        return true;
    }

    private static boolean mayLoseState(StageSettings settings, ProcessorMetaSupplier.Context context) {
        return settings.isKeyed()
                && settings.get(Setting.HAS_STREAM_SOURCE)
                && context.processingGuarantee() == ProcessingGuarantee.NONE
                && !context.isLightJob()
                && !Boolean.FALSE.equals(context.jobConfig().getArgument(JobConfigArguments.KEY_JOB_IS_SUSPENDABLE));
    }
}
