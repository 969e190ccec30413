package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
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
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One execution of one stage on this member: a {@link WorkerPool}, and the processors in front of it. */
final class StageExecution {
    private final ProcessorSupplier.Context context;
    private final WorkerPool pool;
    /** Null if each processor has a worker of its own. */
    private final @Nullable SharedPool shared;

    private final List<WorkerProcessor> processors = new ArrayList<>();
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageExecution(StageSettings settings, ResultFactory results, ProcessorSupplier.Context context) {
        this.context = context;
        Placement placement = Placements.of(settings, context);
        PluginClient plugin = settings.find(Setting.PLUGIN_ID)
                .map(id -> new PluginClient(context, id))
                .orElse(null);
        boolean restores = settings.isKeyed()
                && Replays.keepsState(
                        settings, context, message -> context.logger().warning(message));
        pool = new WorkerPool(settings, placement, Placements.callbacks(settings, context, plugin, placement.logs()));
        WorkerProcessor.Stage stage = new WorkerProcessor.Stage(settings, results, Placements.describe(context));
        if (settings.has(Setting.WORKERS)) {
            StageBacklog backlog = new StageBacklog(settings, context.localParallelism());
            SharedPool workers = new SharedPool(pool, backlog, WorkerProcessor.inputOf(settings));
            IntStream.range(0, context.localParallelism())
                    .forEach(index -> processors.add(new PythonProcessor(
                            stage,
                            new PluginReporter(plugin, index == 0),
                            placement.logs()::warning,
                            meter -> backlog.conveyor(index, workers, meter))));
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

    /** Waits until every worker has imported the handler, or the start is called off here or elsewhere. */
    void awaitWorkers() {
        StartNotice notice = new StartNotice(context);
        Duration tick = Duration.ofMillis(Deadline.TICK_MILLIS);
        while (true) {
            int starting = -1;
            try {
                for (int index = 0; index < processors.size(); index++) {
                    starting = processors.get(index).start() ? starting : index;
                }
            } catch (JetException e) {
                if (!closing) {
                    notice.postFailure(e);
                    throw e;
                }
            }
            if (closing) { // A member has left, and Jet decides whether the job starts again.
                throw new CancellationException();
            }
            if (starting < 0) {
                return;
            }
            if (shared == null) {
                pool.slots().get(starting).awaitStart(tick);
            } else {
                Deadline.isDoneWithin(shared.started(), tick);
            }
            notice.throwIfPosted();
        }
    }

    List<WorkerProcessor> processors() {
        return processors;
    }

    void close(boolean succeeded) {
        closing = true;
        if (shared == null) {
            pool.close(succeeded);
        } else {
            shared.close(succeeded);
        }
    }
}
