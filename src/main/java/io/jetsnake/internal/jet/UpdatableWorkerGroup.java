package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.versions.Host;
import io.jetsnake.internal.versions.Rollout;
import io.jetsnake.internal.versions.RolloutParticipant;
import io.jetsnake.internal.versions.VersionStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The worker group of an updatable stage. It ties a {@link Rollout} to Jet. */
final class UpdatableWorkerGroup implements WorkerGroup {
    private final WorkerProcessor.Stage stage;
    private final ProcessorSupplier.Context context;
    private final @Nullable PluginClient plugin;
    private final boolean restores;
    private final Logs logs;
    private final Rollout rollout;

    /** Returns at once; set-up goes on in the background. */
    UpdatableWorkerGroup(
            WorkerProcessor.Stage stage,
            ProcessorSupplier.Context context,
            @Nullable PluginClient plugin,
            boolean restores) {
        if (context.isLightJob()) {
            throw new JetException(stage.where()
                    + ": a light job cannot keep versions. Submit it with newJob, or leave out setUpdatable");
        }
        this.stage = stage;
        this.context = context;
        this.plugin = plugin;
        this.restores = restores;
        this.logs = Placements.of(stage.settings(), context, stage.activity()).logs();
        HazelcastInstance member = context.hazelcastInstance();
        this.rollout = new Rollout(
                new Host(
                        stage.settings(),
                        context.vertexName(),
                        member.getCluster().getLocalMember().getAddress().toString(),
                        context.executionId(),
                        context.memberIndex(),
                        context.memberCount(),
                        context.localParallelism(),
                        settings -> Placements.of(settings, context, stage.activity()),
                        (settings, scope) -> Placements.callbacks(settings, context, plugin, logs, scope),
                        WorkerProcessor.inputOf(stage.settings())),
                new VersionStore(() -> JetInternals.resourcesOf(member, context.jobId()), context.vertexName()));
    }

    @Override
    public boolean awaitStart(Duration patience) {
        try {
            boolean done = Deadline.isDoneWithin(rollout.started(), patience);
            if (done) {
                Deadline.resultOf(rollout.started());
            }
            return done;
        } catch (Failure e) {
            throw new JetException(stage.where() + ": " + e.getMessage());
        }
    }

    @Override
    public List<WorkerProcessor> processors() {
        List<WorkerProcessor> processors = new ArrayList<>();
        for (RolloutParticipant participant : rollout.participants()) {
            PluginReporter reporter = new PluginReporter(plugin, processors.isEmpty());
            processors.add(
                    stage.settings().isKeyed()
                            ? new KeyedProcessor(stage, reporter, logs::warning, participant, restores)
                            : new PythonProcessor(
                                    stage, reporter, logs::warning, unused -> participant.channel(keyFunction())));
        }
        processors.get(0).publishByVersion(rollout::metrics);
        return processors;
    }

    @Override
    public void close(boolean succeeded) {
        try {
            rollout.close();
        } finally {
            if (plugin != null) {
                plugin.close();
            }
        }
    }

    /** What the stage is partitioned by, or else the key of an entry, or else that of a stateful stage before it. */
    private Function<Object, byte @Nullable []> keyFunction() {
        FunctionEx<Object, ?> partitioned =
                stage.settings().find(Setting.ROUTING_KEY_FN).orElse(null);
        return item -> {
            Object input = JetInternals.payloadOf(item);
            try {
                Object key = partitioned != null
                        ? partitioned.apply(input)
                        : input instanceof Map.Entry<?, ?> entry ? entry.getKey() : null;
                return key == null
                        ? JetInternals.carriedKeyOf(item)
                        : JetInternals.serialize(context.hazelcastInstance(), key);
            } catch (
                    HazelcastSerializationException
                            e) { // Starting a canary must not fail a job that never needed its keys.
                return null;
            }
        };
    }
}
