package io.jetsnake.internal.jet;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.control.DiagnosticsReporter;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.hazelcast.JobStorage;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.WorkerGroup;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.versions.Host;
import io.jetsnake.internal.versions.Rollout;
import io.jetsnake.internal.versions.VersionStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One execution of one stage on this member. */
final class StageExecution {
    private final ProcessorSupplier.Context context;
    private final WorkerProcessor.Stage stage;
    private final DiagnosticsReporter reporter;
    private final boolean restores;
    private final @Nullable PauseDetector pauses;
    private final @Nullable StateAnswers answers;
    private final boolean isCheckpointed;
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageExecution(StageSettings submitted, ResultFactory results, ProcessorSupplier.Context context) {
        StageSettings settings = submitted.inJob(JobGuard.isGuaranteed(context));
        this.context = context;
        PluginClient plugin = settings.find(Setting.PLUGIN_ID)
                .map(id -> new PluginClient(context, id))
                .orElse(null);
        restores = settings.isKeyed()
                && Replays.keepsState(
                        settings, context, message -> context.logger().warning(message));
        CheckpointPlan plan = CheckpointPlan.of(context);
        isCheckpointed = plan != null && plan.shareOf(context.vertexName()) != null;
        reporter = Placements.reporterOf(context);
        Placement placement = Placements.of(settings, context, reporter.activity());
        WorkerGroup workers = startWorkers(settings, placement, plugin);
        stage = new WorkerProcessor.Stage(
                settings, workers, plugin, results, Placements.describe(context), placement.logs());
        reporter.open();
        pauses = JobGuard.isGuaranteed(context) ? new PauseDetector(context) : null;
        boolean showsState = settings.isKeyed()
                && settings.get(Setting.HAS_STREAM_SOURCE)
                && !settings.get(Setting.IS_SOURCE)
                && !context.isLightJob();
        answers = showsState ? new StateAnswers(context, reporter.activity()) : null;
    }

    /** Waits until every worker has imported the handler, or the start is called off here or elsewhere. */
    void awaitWorkers() {
        StartNotice notice = new StartNotice(context);
        while (true) {
            boolean started = false;
            try {
                started = stage.workers().awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS));
            } catch (Failure e) {
                if (!closing) {
                    JetException explained = stage.explained(e);
                    notice.postFailure(explained);
                    throw explained;
                }
            }
            if (closing) { // A member has left, and Jet decides whether the job starts again.
                throw new CancellationException();
            }
            if (started) {
                reporter.stageHasStarted();
                return;
            }
            notice.throwIfPosted();
        }
    }

    List<WorkerProcessor> processors() {
        return IntStream.range(0, context.localParallelism())
                .mapToObj(index -> stage.settings().isKeyed()
                        ? new KeyedProcessor(stage, index, restores, isCheckpointed, answers)
                        : new PythonProcessor(stage, index))
                .toList();
    }

    void close(boolean succeeded) {
        closing = true;
        if (pauses != null) {
            pauses.close();
        }
        if (answers != null) {
            answers.close();
        }
        try {
            stage.workers().close(succeeded);
        } finally {
            if (stage.plugin() != null) {
                stage.plugin().close();
            }
            reporter.close();
        }
    }

    private WorkerGroup startWorkers(StageSettings settings, Placement placement, @Nullable PluginClient plugin) {
        Host.Starter starter = (own, place, scope, payloadOf, backlog) -> {
            var callbacks = Placements.callbacks(own, context, plugin, placement.logs(), scope);
            return Workers.of(new WorkerPool(own, place, callbacks), context.localParallelism(), payloadOf, backlog);
        };
        UnaryOperator<Object> payloadOf = WorkerProcessor.inputOf(settings);
        if (!settings.get(Setting.UPDATABLE)) {
            return starter.start(settings, placement, ClusterCallbacks.Scope.SUBMITTED, payloadOf, null);
        }
        if (context.isLightJob()) {
            throw new JetException(Placements.describe(context)
                    + ": a light job cannot keep versions. Submit it with newJob, or leave out setUpdatable");
        }
        FunctionEx<Object, ?> partitioned =
                settings.find(Setting.ROUTING_KEY_FN).orElse(null);
        return new Rollout(
                new Host(
                        settings,
                        context.vertexName(),
                        Placements.memberOf(context),
                        context.executionId(),
                        context.memberIndex(),
                        context.memberCount(),
                        context.localParallelism(),
                        own -> Placements.of(own, context, reporter.activity()),
                        starter,
                        payloadOf,
                        item -> keyOf(item, partitioned),
                        System::nanoTime),
                new VersionStore(() -> JobMetadata.of(context), context.vertexName()));
    }

    /** What the stage is partitioned by, or else the key of an entry, or else that of a stateful stage before it. */
    private byte @Nullable [] keyOf(Object item, @Nullable FunctionEx<Object, ?> partitioned) {
        Object input = KeyedItem.payloadOf(item);
        try {
            Object key = partitioned != null
                    ? partitioned.apply(input)
                    : input instanceof Map.Entry<?, ?> entry ? entry.getKey() : null;
            return key == null ? KeyedItem.carriedKeyOf(item) : JobStorage.serialize(context.hazelcastInstance(), key);
        } catch (HazelcastSerializationException e) {
            return null; // Starting a canary must not fail a job that never needed its keys.
        }
    }
}
