package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.RunningStage;
import io.jetsnake.StageVersion;
import io.jetsnake.internal.versions.Samples;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the command line and Python programs need in order to change a running stage. */
public final class Updates {
    private Updates() {}

    /** Without a name, the job's only updatable stage. The option is how the caller's users give a name. */
    public static RunningStage stageOf(HazelcastInstance hazelcast, Job job, @Nullable String name, String option) {
        List<RunningStage> stages = RunningStage.allOf(hazelcast, job);
        List<String> names = stages.stream().map(RunningStage::name).toList();
        if (job.getStatus().isTerminal()) {
            throw new UsageException("the job has ended, so it cannot be changed. Submit it again");
        }
        if (stages.isEmpty()) {
            throw new UsageException(
                    "the job is "
                            + job.getStatus().name().toLowerCase(Locale.ROOT).replace('_', ' ')
                            + ", and has no updatable stage. A stage opts in with --updatable, updatable=True or Java's setUpdatable(true)");
        }
        if (name == null ? stages.size() > 1 : !names.contains(name)) {
            throw new UsageException((name == null ? "" : "there is no updatable stage called '" + name + "'; ")
                    + "choose one of the job's updatable stages with " + option + ": " + String.join(", ", names));
        }
        return stages.get(name == null ? 0 : names.indexOf(name));
    }

    /**
     * As an update, a canary or a shadow.
     *
     * @param share of the items for a canary, or null
     * @param samples as the handler is to get them
     */
    public static CompletableFuture<String> ship(
            RunningStage stage, PythonServiceConfig config, @Nullable Double share, boolean shadow, List<?> samples) {
        List<Samples.Raw> raw = samples.stream().map(Samples.Raw::new).toList();
        return share != null
                ? stage.canary(config, share, raw)
                : shadow ? stage.shadow(config, raw) : stage.update(config, raw);
    }

    /** With the names that Python and scripts read. They may be added to, but never changed. */
    public static Map<String, @Nullable Object> asJson(StageVersion version) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("name", version.name());
        json.put("role", version.role().name().toLowerCase(Locale.ROOT));
        json.put("share", version.share());
        json.put("items", version.items());
        json.put("failures", version.failures());
        json.put("median_call_seconds", version.medianCall().toNanos() / 1e9);
        json.put("p99_call_seconds", version.p99Call().toNanos() / 1e9);
        json.put("comparison", version.comparison());
        json.put("error", version.error());
        json.put("metrics", version.metrics());
        return json;
    }
}
