package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.SharedPool;
import io.jetsnake.internal.runtime.StageBacklog;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The worker group of a stage whose code never changes. */
final class FixedWorkerGroup implements WorkerGroup {
    private final WorkerPool pool;
    /** Null if each processor has a worker of its own. */
    private final @Nullable SharedPool shared;

    private final List<WorkerProcessor> processors = new ArrayList<>();

    /** Returns at once; set-up goes on in the background. */
    FixedWorkerGroup(
            WorkerProcessor.Stage stage,
            ProcessorSupplier.Context context,
            @Nullable PluginClient plugin,
            boolean restores) {
        StageSettings settings = stage.settings();
        Placement placement = Placements.of(settings, context, stage.activity());
        pool = new WorkerPool(
                settings,
                placement,
                Placements.callbacks(settings, context, plugin, placement.logs(), ClusterCallbacks.Scope.SUBMITTED));
        if (settings.has(Setting.WORKERS)) {
            StageBacklog backlog = new StageBacklog(settings, context.localParallelism());
            SharedPool workers = new SharedPool(pool, backlog, WorkerProcessor.inputOf(settings));
            IntStream.range(0, context.localParallelism())
                    .forEach(index -> processors.add(new PythonProcessor(
                            stage,
                            new PluginReporter(plugin, index == 0),
                            placement.logs()::warning,
                            meter -> backlog.channel(index, workers, meter))));
            shared = workers;
        } else {
            for (WorkerSlot slot : pool.slots()) {
                PluginReporter reporter = new PluginReporter(plugin, slot.index() == 0);
                processors.add(
                        settings.isKeyed()
                                ? new KeyedProcessor(stage, reporter, slot, restores)
                                : new PythonProcessor(stage, reporter, slot));
            }
            shared = null;
        }
    }

    @Override
    public boolean awaitStart(Duration patience) {
        int starting = -1;
        for (int index = 0; index < processors.size(); index++) {
            starting = processors.get(index).start() ? starting : index;
        }
        if (starting >= 0 && shared == null) {
            pool.slots().get(starting).awaitStart(patience);
        } else if (shared != null) {
            Deadline.isDoneWithin(shared.started(), patience);
        }
        return starting < 0;
    }

    @Override
    public List<WorkerProcessor> processors() {
        return processors;
    }

    @Override
    public void close(boolean succeeded) {
        if (shared == null) {
            pool.close(succeeded);
        } else {
            shared.close(succeeded);
        }
    }
}
