package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.logging.LoggingService;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.WorkerSlot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;

/** One execution of one stage on this member: a {@link WorkerPool}, and a processor for each of its slots. */
final class StageExecution {
    private final ProcessorSupplier.Context context;
    private final WorkerPool pool;
    private final List<WorkerProcessor> processors;
    private volatile boolean closing;

    /** Returns at once; set-up goes on in the background. */
    StageExecution(StageSettings settings, ResultFactory results, ProcessorSupplier.Context context) {
        this.context = context;
        Placement placement = placement();
        PluginClient plugin = settings.find(Setting.PLUGIN_ID)
                .map(id -> new PluginClient(context, id))
                .orElse(null);
        boolean restores = settings.isKeyed()
                && Replays.keepsState(
                        settings, context, message -> context.logger().warning(message));
        pool = new WorkerPool(
                settings,
                placement,
                new ClusterCallbacks(
                        settings,
                        context,
                        () -> JetInternals.resourcesOf(context.hazelcastInstance(), context.jobId()),
                        plugin,
                        placement.logs()));
        String where = "Python stage '" + context.vertexName() + "' on member " + address();
        processors = IntStream.range(0, pool.slots().size())
                .<WorkerProcessor>mapToObj(index -> {
                    WorkerSlot slot = pool.slots().get(index);
                    PluginReporter reporter = new PluginReporter(plugin, index == 0);
                    return settings.isKeyed()
                            ? new KeyedProcessor(slot, results, where, reporter, restores)
                            : new PythonProcessor(slot, results, where, reporter);
                })
                .toList();
    }

    /** Waits until every worker has imported the handler, or the start is called off here or elsewhere. */
    void awaitWorkers() {
        StartNotice notice = new StartNotice(context);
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
            pool.slots().get(starting).awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS));
            notice.throwIfPosted();
        }
    }

    List<WorkerProcessor> processors() {
        return processors;
    }

    void close(boolean succeeded) {
        closing = true;
        pool.close(succeeded);
    }

    private Placement placement() {
        HazelcastInstance member = context.hazelcastInstance();
        Config config = member.getConfig();
        LoggingService logging = member.getLoggingService();
        String jobId = Util.idToString(context.jobId());
        String jobName = Objects.requireNonNullElse(context.jobConfig().getName(), jobId);
        return new Placement(
                context.jobId(),
                Map.of(
                        "job_name",
                        jobName,
                        "job_id",
                        jobId,
                        "stage_name",
                        context.vertexName(),
                        "member",
                        address().getHost() + ":" + address().getPort(),
                        "worker_count",
                        context.totalParallelism()),
                context.memberIndex() * context.localParallelism(),
                context.localParallelism(),
                new MemberSettings(
                        config::getProperty,
                        System.getenv(),
                        config.getJetConfig().isResourceUploadEnabled()),
                id -> JetInternals.openAttachment(member, context.jobId(), id),
                new Logs(
                        logging.getLogger(Logs.STAGE_CATEGORY),
                        logging.getLogger(Logs.SUBPROCESS_CATEGORY),
                        jobName + "/" + context.vertexName(),
                        List.of()),
                context.classLoader());
    }

    private Address address() {
        return context.hazelcastInstance().getCluster().getLocalMember().getAddress();
    }
}
