package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.internal.metrics.DynamicMetricsProvider;
import com.hazelcast.internal.metrics.MetricDescriptor;
import com.hazelcast.internal.metrics.MetricsCollectionContext;
import com.hazelcast.internal.metrics.ProbeLevel;
import com.hazelcast.internal.metrics.ProbeUnit;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.internal.util.concurrent.ConcurrentConveyor;
import com.hazelcast.internal.util.concurrent.QueuedPipe;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.metrics.MetricTags;
import com.hazelcast.jet.impl.JetClientInstanceImpl;
import com.hazelcast.jet.impl.JetEvent;
import com.hazelcast.jet.impl.JetServiceBackend;
import com.hazelcast.jet.impl.JobAndSqlSummary;
import com.hazelcast.jet.impl.JobExecutionRecord;
import com.hazelcast.jet.impl.JobRepository;
import com.hazelcast.jet.impl.MasterContext;
import com.hazelcast.jet.impl.MasterJobContext;
import com.hazelcast.jet.impl.TerminationMode;
import com.hazelcast.jet.impl.deployment.IMapInputStream;
import com.hazelcast.jet.impl.exception.JobTerminateRequestedException;
import com.hazelcast.jet.impl.execution.ConveyorCollector;
import com.hazelcast.jet.impl.execution.OutboundCollector;
import com.hazelcast.jet.impl.execution.OutboxImpl;
import com.hazelcast.jet.impl.execution.WatermarkCoalescer;
import com.hazelcast.jet.impl.pipeline.AbstractStage;
import com.hazelcast.jet.impl.pipeline.ComputeStageImplBase;
import com.hazelcast.jet.impl.pipeline.FunctionAdapter;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.impl.pipeline.StreamStageImpl;
import com.hazelcast.jet.impl.pipeline.transform.AbstractTransform;
import com.hazelcast.jet.impl.pipeline.transform.BatchSourceTransform;
import com.hazelcast.jet.impl.pipeline.transform.HashJoinTransform;
import com.hazelcast.jet.impl.pipeline.transform.StreamSourceTransform;
import com.hazelcast.jet.impl.pipeline.transform.Transform;
import com.hazelcast.jet.impl.util.AsyncSnapshotWriterImpl.SnapshotDataKey;
import com.hazelcast.jet.impl.util.ExceptionUtil;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.logging.Logger;
import com.hazelcast.map.IMap;
import com.hazelcast.spi.impl.executionservice.ExecutionService;
import io.jetsnake.internal.Reflection;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.worker.NamedMeter;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** What processors and suppliers use of Jet's non-public classes. The version matrix checks them against each supported release. */
final class JetInternals {
    private static final AtomicBoolean HAS_WARNED_OF_QUEUES = new AtomicBoolean();

    private JetInternals() {}

    /** In a stream with timestamps, Jet hands a custom processor each item in an envelope. */
    static Object payloadOf(Object item) {
        Object payload = item instanceof JetEvent<?> event ? event.payload() : item;
        return payload instanceof KeyedItem keyed ? keyed.value : payload;
    }

    static byte @Nullable [] carriedKeyOf(Object item) {
        return (item instanceof JetEvent<?> event ? event.payload() : item) instanceof KeyedItem keyed
                ? keyed.key
                : null;
    }

    static boolean hasTimestamp(@Nullable Object item) {
        return item instanceof JetEvent;
    }

    /** Gives a result the timestamp of its input, if that has one. */
    static Object inPlaceOf(Object item, Object result) {
        return item instanceof JetEvent<?> event ? JetEvent.jetEvent(event.timestamp(), result) : result;
    }

    static long timestampOf(Object item, long otherwise) {
        return item instanceof JetEvent<?> event ? event.timestamp() : otherwise;
    }

    static Object withTimestamp(Object payload, long timestamp) {
        return JetEvent.jetEvent(timestamp, payload);
    }

    static Object idleMessage() {
        return WatermarkCoalescer.IDLE_MESSAGE;
    }

    static StreamStage<Object> asStream(GeneralStage<?> stage, boolean hasTimestamps) {
        // Jet merges two stages only if they have the very same adapter.
        Object adapter = hasTimestamps
                ? ComputeStageImplBase.ADAPT_TO_JET_EVENT
                : Reflection.get(stage, ComputeStageImplBase.class, "DO_NOT_ADAPT");
        return new StreamStageImpl<>(
                AbstractStage.transformOf(stage), (FunctionAdapter) adapter, (PipelineImpl) stage.getPipeline());
    }

    static byte[] serialize(HazelcastInstance member, Object value) {
        return Util.getSerializationService(member).toData(value).toByteArray();
    }

    static Object deserialize(HazelcastInstance member, byte[] bytes) {
        return Util.getSerializationService(member).toObject(new HeapData(bytes));
    }

    static Set<String> attachmentIds(Pipeline pipeline) {
        return ((PipelineImpl) pipeline).attachedFiles().keySet();
    }

    static void attach(Pipeline pipeline, String id, File file) {
        ((PipelineImpl) pipeline).attachFiles(Map.of(id, file));
    }

    /**
     * Streams an attached file from the cluster. The public {@code attachedFile} cannot be cancelled, and leaves a
     * second copy in {@code java.io.tmpdir} that nobody removes after a crash.
     */
    static InputStream openAttachment(HazelcastInstance member, long jobId, String id) throws IOException {
        ZipInputStream zip =
                new ZipInputStream(new IMapInputStream(resourcesOf(member, jobId), JobRepository.fileKeyName(id)));
        zip.getNextEntry();
        return zip;
    }

    static <V> IMap<String, V> resourcesOf(HazelcastInstance member, long jobId) {
        return member.getMap(JobRepository.jobResourcesMapName(jobId));
    }

    /** The shortest partition idle timeout among the sources with timestamps that feed the stage; zero for none. */
    static Duration idleTimeoutBefore(GeneralStage<?> stage) {
        long shortest = 0;
        for (Transform next : transformsBefore(stage, true)) {
            if (next instanceof StreamSourceTransform<?> source && source.getEventTimePolicy() != null) {
                long timeout = source.getEventTimePolicy().idleTimeoutMillis();
                shortest = shortest == 0 || (timeout > 0 && timeout < shortest) ? timeout : shortest;
            }
        }
        return Duration.ofMillis(shortest);
    }

    static boolean hasTimestamps(GeneralStage<?> stage) {
        return ((ComputeStageImplBase<?>) stage).fnAdapter == ComputeStageImplBase.ADAPT_TO_JET_EVENT;
    }

    /** The names of those whose items reach the stage, which those on the side of a hash join do not. */
    static List<String> batchSourcesBefore(GeneralStage<?> stage) {
        return transformsBefore(stage, false).stream()
                .filter(BatchSourceTransform.class::isInstance)
                .map(Transform::name)
                .toList();
    }

    static boolean hasStreamSourceBefore(GeneralStage<?> stage) {
        return transformsBefore(stage, false).stream().anyMatch(StreamSourceTransform.class::isInstance);
    }

    static boolean hasStreamSource(Pipeline pipeline) {
        return transformsOf(pipeline).stream().anyMatch(StreamSourceTransform.class::isInstance);
    }

    static boolean hasBatchSource(Pipeline pipeline) {
        return transformsOf(pipeline).stream().anyMatch(BatchSourceTransform.class::isInstance);
    }

    /** What a {@code rebalance} at the end of this stage partitions by, if there is one. */
    @SuppressWarnings("unchecked")
    static @Nullable FunctionEx<Object, ?> rebalanceKeyOf(GeneralStage<?> stage) {
        return (FunctionEx<Object, ?>) Reflection.get(stage, ComputeStageImplBase.class, "rebalanceKeyFn");
    }

    /** Jet would let a {@code rebalance} before the stage take the place of the stage's own key. */
    static void ignoreRebalance(GeneralStage<?> stage) {
        AbstractTransform transform = (AbstractTransform) AbstractStage.transformOf(stage);
        transform.setRebalanceInput(0, false);
        transform.setPartitionKeyFnForInput(0, null);
    }

    /** The names of the vertices that have saved anything in the snapshot that this execution starts from. */
    static Set<String> verticesInSnapshot(ProcessorMetaSupplier.Context context) {
        HazelcastInstance member = context.hazelcastInstance();
        JobExecutionRecord record = new JobRepository(member).getJobExecutionRecord(context.jobId());
        boolean hasOwn = record != null && record.snapshotId() >= 0;
        String exported =
                hasOwn ? record.exportedSnapshotName() : context.jobConfig().getInitialSnapshotName();
        if (!hasOwn && exported == null) {
            return Set.of();
        }
        String map = exported == null
                ? JobRepository.snapshotDataMapName(context.jobId(), record.dataMapIndex())
                : JobRepository.exportedSnapshotMapName(exported);
        return member.getMap(map).keySet().stream()
                .filter(SnapshotDataKey.class::isInstance)
                .map(key -> ((SnapshotDataKey) key).vertexName())
                .collect(Collectors.toSet());
    }

    /** The id of the job's last successful snapshot, or a negative number. */
    static long lastSnapshot(HazelcastInstance hazelcast, long jobId) {
        JobExecutionRecord record = new JobRepository(hazelcast).getJobExecutionRecord(jobId);
        return record == null ? -1 : record.snapshotId();
    }

    /** On the coordinator. It is true if that cannot be found out. */
    static boolean mayBeTakingSnapshot(HazelcastInstance coordinator, long jobId) {
        Optional<MasterContext> job = masterContext(coordinator, jobId);
        try {
            Object snapshots = job.isEmpty() ? null : Reflection.get(job.get(), MasterContext.class, "snapshotContext");
            return snapshots != null && (Boolean) Reflection.get(snapshots, snapshots.getClass(), "snapshotInProgress");
        } catch (IllegalStateException | InaccessibleObjectException e) {
            return true;
        }
    }

    /** Whether an execution that ends with this was cancelled, suspended or restarted on request. */
    static boolean isRequested(Throwable error) {
        return error instanceof JobTerminateRequestedException || error instanceof CancellationException;
    }

    static boolean isAboutMembers(Throwable error) {
        return ExceptionUtil.isTopologyException(error);
    }

    static boolean isRestartable(Throwable error) {
        return ExceptionUtil.isRestartableException(error);
    }

    /** Tells how many items wait in the queues that the outbox fills, or zero if those cannot be seen. */
    static IntSupplier queuedItems(Outbox outbox) {
        List<QueuedPipe<?>> queues =
                queuesOfEachEdge(outbox).stream().flatMap(List::stream).toList();
        return () -> queues.stream().mapToInt(QueuedPipe::size).sum();
    }

    /** Tells how many more items the fullest edge can take. If the queues cannot be seen, there always seems to be room. */
    static IntSupplier freePlaces(Outbox outbox) {
        List<List<QueuedPipe<?>>> edges = queuesOfEachEdge(outbox);
        return () -> {
            int fewest = Integer.MAX_VALUE;
            for (List<QueuedPipe<?>> queues : edges) {
                int free = 0;
                for (QueuedPipe<?> queue : queues) {
                    free += queue.remainingCapacity();
                }
                fewest = Math.min(fewest, free);
            }
            return fewest;
        };
    }

    /** From before a supplier's {@code init} until Jet is done with the execution on this member. */
    static boolean isExecuting(HazelcastInstance member, long executionId) {
        return member.getLifecycleService().isRunning()
                && Util.getNodeEngine(member)
                                .<JetServiceBackend>getService(JetServiceBackend.SERVICE_NAME)
                                .getJobExecutionService()
                                .getExecutionContext(executionId)
                        != null;
    }

    /** On the coordinator. */
    static boolean isStarting(HazelcastInstance coordinator, long jobId) {
        return masterContext(coordinator, jobId)
                .filter(job -> job.jobStatus() == JobStatus.STARTING)
                .isPresent();
    }

    /** On the coordinator: how the job is to end. While it starts, no public method tells. */
    static Optional<String> requestedTermination(HazelcastInstance coordinator, long jobId)
            throws ReflectiveOperationException {
        Optional<MasterContext> job = masterContext(coordinator, jobId);
        Method requested = MasterJobContext.class.getDeclaredMethod("requestedTerminationMode");
        requested.setAccessible(true);
        Optional<?> mode = job.isEmpty()
                ? Optional.empty()
                : (Optional<?>) requested.invoke(job.get().jobContext());
        // Nothing has run, so the last snapshot is still the right one.
        return mode.map(
                found -> ((TerminationMode) found).withoutTerminalSnapshot().name());
    }

    /** What Jet takes for the end that {@link #requestedTermination} has named. */
    static RuntimeException termination(String mode) {
        return new JobTerminateRequestedException(TerminationMode.valueOf(mode));
    }

    /**
     * Runs a long wait in a supplier's {@code init} or {@code close}. Jet makes those calls on a pool that all jobs share,
     * of as few as two threads, so this thread is not counted there meanwhile, and the pool can start another.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    static void block(HazelcastInstance member, Runnable wait) {
        boolean uncounted = false;
        Executor pool = null;
        try {
            ExecutionService executors = Util.getNodeEngine(member).getExecutionService();
            pool = executors.getExecutor(ExecutionService.JOB_OFFLOADABLE_EXECUTOR);
            adjustThreadCount(pool, -1);
            uncounted = true;
            // A new task starts a thread for those that are queued. Started from ours, it would keep our class loader.
            executors.schedule(ExecutionService.JOB_OFFLOADABLE_EXECUTOR, () -> {}, 0, MILLISECONDS);
        } catch (RuntimeException e) {
            if (member.getLifecycleService().isRunning()) {
                member.getLoggingService()
                        .getLogger(Logs.STAGE_CATEGORY)
                        .warning("A slow set-up or clean-up may delay other jobs: " + e);
            }
        }
        try {
            wait.run();
        } finally {
            if (uncounted) {
                adjustThreadCount(requireNonNull(pool), 1);
            }
        }
    }

    private static Set<?> transformsOf(Pipeline pipeline) {
        return ((Map<?, ?>) Reflection.get(pipeline, PipelineImpl.class, "adjacencyMap")).keySet();
    }

    private static Set<Transform> transformsBefore(GeneralStage<?> stage, boolean withJoinedSides) {
        Set<Transform> seen = new LinkedHashSet<>();
        for (Deque<Transform> left = new ArrayDeque<>(List.of(AbstractStage.transformOf(stage))); !left.isEmpty(); ) {
            Transform next = left.remove();
            if (seen.add(next)) {
                left.addAll(
                        next instanceof HashJoinTransform && !withJoinedSides
                                ? next.upstream().subList(0, 1)
                                : next.upstream());
            }
        }
        return seen;
    }

    private static void adjustThreadCount(Executor pool, int change) {
        Lock lock = (Lock) Reflection.get(pool, pool.getClass(), "lock");
        lock.lock();
        try {
            Reflection.set(
                    pool, pool.getClass(), "size", (Integer) Reflection.get(pool, pool.getClass(), "size") + change);
        } finally {
            lock.unlock();
        }
    }

    /** Without the edge to the snapshot. There are none if the outbox is not built as we know it. */
    private static List<List<QueuedPipe<?>>> queuesOfEachEdge(Outbox outbox) {
        if (!(outbox instanceof OutboxImpl)) {
            return List.of();
        }
        try {
            return Arrays.stream((OutboundCollector[]) Reflection.get(outbox, OutboxImpl.class, "outstreams"))
                    .limit(outbox.bucketCount())
                    .map(JetInternals::queuesOf)
                    .toList();
        } catch (RuntimeException | LinkageError e) {
            if (!HAS_WARNED_OF_QUEUES.getAndSet(true)) {
                Logger.getLogger(Logs.STAGE_CATEGORY)
                        .warning("Jet's queues cannot be watched in this release of Hazelcast, so Python stages may be "
                                + "slower, and large items may take more of the heap: " + e);
            }
            return List.of();
        }
    }

    private static List<QueuedPipe<?>> queuesOf(OutboundCollector collector) {
        if (collector instanceof ConveyorCollector) {
            ConcurrentConveyor<?> conveyor =
                    (ConcurrentConveyor<?>) Reflection.get(collector, ConveyorCollector.class, "conveyor");
            return List.of(conveyor.queue((Integer) Reflection.get(collector, ConveyorCollector.class, "queueIndex")));
        }
        List<QueuedPipe<?>> queues = new ArrayList<>();
        for (OutboundCollector part :
                (OutboundCollector[]) Reflection.get(collector, OutboundCollector.Composite.class, "collectors")) {
            queues.addAll(queuesOf(part));
        }
        return queues;
    }

    private static Optional<MasterContext> masterContext(HazelcastInstance coordinator, long jobId) {
        JetServiceBackend jet = Util.getNodeEngine(coordinator).getService(JetServiceBackend.SERVICE_NAME);
        return Optional.ofNullable(jet.getJobCoordinationService().getMasterContext(jobId));
    }

    /** When each job that has ended did so, in milliseconds of the epoch, by its id. For a client. */
    static Map<Long, Long> completionTimes(HazelcastInstance client) {
        return ((JetClientInstanceImpl) client.getJet())
                .getJobAndSqlSummaryList().stream()
                        .filter(job -> job.getCompletionTime() > 0)
                        .collect(Collectors.toMap(
                                JobAndSqlSummary::getJobId, JobAndSqlSummary::getCompletionTime, Math::max));
    }

    /** A processor that publishes its own metrics. Jet's public ones take no tags or fractions, and can never be removed. */
    interface OwnMetrics extends DynamicMetricsProvider {
        /** Gives the sink tags, and the metrics that have them. Any thread may ask. */
        void report(BiConsumer<Map<String, String>, Map<String, Long>> sink);

        @Override
        default void provideDynamicMetrics(MetricDescriptor processor, MetricsCollectionContext context) {
            report((tags, values) -> {
                MetricDescriptor tagged = processor.copy().withTag(MetricTags.USER, "true");
                tags.forEach(tagged::withTag);
                for (String name : values.keySet()) {
                    ProbeUnit unit = ProbeUnit.valueOf(JetMeter.unitOf(name).name());
                    if (NamedMeter.valueOf(values, name) instanceof Double value) {
                        // JMX keeps the fraction, while a job's metrics cut it off.
                        context.collect(tagged, name, ProbeLevel.INFO, unit, value.doubleValue());
                        context.collect(
                                tagged,
                                name + NamedMeter.BILLIONTHS,
                                ProbeLevel.INFO,
                                unit,
                                Math.round(value % 1 * 1e9));
                    } else if (!name.endsWith(NamedMeter.BILLIONTHS)) {
                        context.collect(
                                tagged,
                                name,
                                ProbeLevel.INFO,
                                unit,
                                requireNonNull(values.get(name)).longValue());
                    }
                }
            });
        }
    }
}
