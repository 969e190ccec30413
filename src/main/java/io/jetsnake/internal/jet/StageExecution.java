package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.control.DiagnosticsReporter;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One execution of one stage on this member. */
final class StageExecution {
    private final ProcessorSupplier.Context context;
    private final WorkerGroup workerGroup;
    private final DiagnosticsReporter reporter;
    private final @Nullable PauseDetector pauses;
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageExecution(StageSettings submitted, ResultFactory results, ProcessorSupplier.Context context) {
        StageSettings settings = submitted.inJob(JobGuard.isGuaranteed(context));
        this.context = context;
        PluginClient plugin = settings.find(Setting.PLUGIN_ID)
                .map(id -> new PluginClient(context, id))
                .orElse(null);
        boolean restores = settings.isKeyed()
                && Replays.keepsState(
                        settings, context, message -> context.logger().warning(message));
        reporter = Placements.reporterOf(context);
        WorkerProcessor.Stage stage =
                new WorkerProcessor.Stage(settings, results, Placements.describe(context), reporter.activity());
        workerGroup = settings.get(Setting.UPDATABLE)
                ? new UpdatableWorkerGroup(stage, context, plugin, restores)
                : new FixedWorkerGroup(stage, context, plugin, restores);
        reporter.open();
        pauses = JobGuard.isGuaranteed(context) ? new PauseDetector(context) : null;
    }

    /** Waits until every worker has imported the handler, or the start is called off here or elsewhere. */
    void awaitWorkers() {
        StartNotice notice = new StartNotice(context);
        while (true) {
            boolean started = false;
            try {
                started = workerGroup.awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS));
            } catch (JetException e) {
                if (!closing) {
                    notice.postFailure(e);
                    throw e;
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
        List<WorkerProcessor> processors = workerGroup.processors();
        processors.get(0).publishPids();
        return processors;
    }

    void close(boolean succeeded) {
        closing = true;
        if (pauses != null) {
            pauses.close();
        }
        try {
            workerGroup.close(succeeded);
        } finally {
            reporter.close();
        }
    }
}
