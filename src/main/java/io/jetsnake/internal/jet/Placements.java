package io.jetsnake.internal.jet;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.logging.LoggingService;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.control.DiagnosticsReporter;
import io.jetsnake.internal.control.DiagnosticsStore;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells a pool where it runs, and for whom, from what Jet says about its vertex. */
final class Placements {
    /** In the member's user context, since a job that brings Jetsnake along has statics of its own. */
    private static final String GPU_USERS = "jetsnake.gpuUsers";

    private Placements() {}

    /** It is yet to be opened. */
    static DiagnosticsReporter reporterOf(ProcessorSupplier.Context context) {
        return new DiagnosticsReporter(
                context.hazelcastInstance(), Util.idToString(context.jobId()), context.vertexName());
    }

    static Placement of(StageSettings settings, ProcessorSupplier.Context context, Activity activity) {
        HazelcastInstance member = context.hazelcastInstance();
        Config config = member.getConfig();
        LoggingService logging = member.getLoggingService();
        String jobId = Util.idToString(context.jobId());
        String jobName = Objects.requireNonNullElse(context.jobConfig().getName(), jobId);
        String address = DiagnosticsStore.addressOf(member);
        int workers = settings.find(Setting.WORKERS).map(Range::max).orElse(context.localParallelism());
        return new Placement(
                context.jobId(),
                Placement.contextOf(jobName, jobId, context.vertexName(), address, workers * context.memberCount()),
                context.memberIndex() * workers,
                workers,
                gpuUsers(member),
                new MemberSettings(
                        config::getProperty,
                        variablesOf(context),
                        config.getJetConfig().isResourceUploadEnabled()),
                id -> JobStorage.openAttachment(member, context.jobId(), id),
                new Logs(
                        logging.getLogger(Logs.STAGE_CATEGORY),
                        logging.getLogger(Logs.SUBPROCESS_CATEGORY),
                        jobName + "/" + context.vertexName(),
                        List.of(),
                        activity,
                        ""),
                context.classLoader());
    }

    /** For messages. */
    static String describe(ProcessorSupplier.Context context) {
        return "Python stage '" + context.vertexName() + "' on member " + memberOf(context);
    }

    static String memberOf(ProcessorSupplier.Context context) {
        return String.valueOf(
                context.hazelcastInstance().getCluster().getLocalMember().getAddress());
    }

    static ClusterCallbacks callbacks(
            StageSettings settings,
            ProcessorSupplier.Context context,
            @Nullable PluginClient plugin,
            Logs logs,
            ClusterCallbacks.Scope scope) {
        return new ClusterCallbacks(settings, context, () -> JobMetadata.of(context), plugin, logs, scope);
    }

    /** State may depend on Python's hashes, so with checkpoints their seed is fixed, at that of {@code jetsnake submit}. */
    private static Map<String, String> variablesOf(ProcessorSupplier.Context context) {
        Map<String, String> variables = new HashMap<>(System.getenv());
        if (CheckpointPlan.of(context) != null) {
            variables.putIfAbsent("PYTHONHASHSEED", "0");
        }
        return variables;
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Integer> gpuUsers(HazelcastInstance member) {
        return (Map<String, Integer>) member.getUserContext().computeIfAbsent(GPU_USERS, unused -> new HashMap<>());
    }
}
