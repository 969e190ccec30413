package io.jetsnake.internal.jet;

import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.ProcessorSupplier;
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

    /** Returns false if the state has to start over, since all of the input does. It may wait for the cluster. */
    static boolean keepsState(StageSettings settings, ProcessorSupplier.Context context, Consumer<String> warnings) {
        List<String> batchSources = settings.get(Setting.BATCH_SOURCES);
        boolean hasStream = settings.get(Setting.HAS_STREAM_SOURCE);
        boolean mayRestart =
                !Boolean.FALSE.equals(context.jobConfig().getArgument(JobConfigArguments.KEY_JOB_IS_SUSPENDABLE));
        if (hasStream && mayRestart && context.processingGuarantee() == ProcessingGuarantee.NONE) {
            warnings.accept(
                    "the job takes no snapshots, so a restart will lose all state. Set its processing guarantee to EXACTLY_ONCE.");
        }
        Set<String> saved = batchSources.isEmpty() ? Set.of() : JetInternals.verticesInSnapshot(context);
        List<String> replayed = batchSources.stream()
                .filter(source ->
                        saved.stream().noneMatch(vertex -> vertex.matches(Pattern.quote(source) + UNIQUE_SUFFIX)))
                .toList();
        if (replayed.isEmpty() || !saved.contains(context.vertexName())) {
            return true;
        }
        if (hasStream || replayed.size() < batchSources.size()) {
            warnings.accept("the batch sources " + replayed
                    + " start over, and the restored state will see their items again.");
            return true;
        }
        return false;
    }
}
