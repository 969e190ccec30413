package io.jetsnake.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.jet.impl.pipeline.AbstractStage;
import com.hazelcast.jet.impl.pipeline.ComputeStageImplBase;
import com.hazelcast.jet.impl.pipeline.FunctionAdapter;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.impl.pipeline.StreamStageImpl;
import com.hazelcast.jet.impl.pipeline.transform.AbstractTransform;
import com.hazelcast.jet.impl.pipeline.transform.BatchSourceTransform;
import com.hazelcast.jet.impl.pipeline.transform.HashJoinTransform;
import com.hazelcast.jet.impl.pipeline.transform.ProcessorTransform;
import com.hazelcast.jet.impl.pipeline.transform.StreamSourceTransform;
import com.hazelcast.jet.impl.pipeline.transform.Transform;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import java.io.File;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Jet's public API neither tells of a pipeline that is being built, nor lets us change. */
public final class Pipelines {
    private Pipelines() {}

    /** Has Jet take the stage's outputs for a stream of items with timestamps, or without. */
    public static StreamStage<Object> asStream(GeneralStage<?> stage, boolean hasTimestamps) {
        // Jet merges two stages only if they have the very same adapter.
        Object adapter = hasTimestamps
                ? ComputeStageImplBase.ADAPT_TO_JET_EVENT
                : Reflection.get(stage, ComputeStageImplBase.class, "DO_NOT_ADAPT");
        return new StreamStageImpl<>(
                AbstractStage.transformOf(stage), (FunctionAdapter) adapter, (PipelineImpl) stage.getPipeline());
    }

    /** From a member or a client. */
    public static Pipeline copyOf(HazelcastInstance hazelcast, Pipeline pipeline) {
        SerializationService serialization = Util.getSerializationService(hazelcast);
        return serialization.toObject(serialization.toData(pipeline));
    }

    /** That of a custom transform, or null. */
    public static @Nullable Object supplierOf(GeneralStage<?> stage) {
        return AbstractStage.transformOf(stage) instanceof ProcessorTransform custom
                ? Reflection.get(custom, ProcessorTransform.class, "processorSupplier")
                : null;
    }

    public static Set<String> attachmentIds(Pipeline pipeline) {
        return ((PipelineImpl) pipeline).attachedFiles().keySet();
    }

    public static void attach(Pipeline pipeline, String id, File file) {
        ((PipelineImpl) pipeline).attachFiles(Map.of(id, file));
    }

    /** The shortest partition idle timeout among the sources with timestamps that feed the stage; zero for none. */
    public static Duration idleTimeoutBefore(GeneralStage<?> stage) {
        long shortest = 0;
        for (Transform next : transformsBefore(stage, true)) {
            if (next instanceof StreamSourceTransform<?> source && source.getEventTimePolicy() != null) {
                long timeout = source.getEventTimePolicy().idleTimeoutMillis();
                shortest = shortest == 0 || (timeout > 0 && timeout < shortest) ? timeout : shortest;
            }
        }
        return Duration.ofMillis(shortest);
    }

    public static boolean hasTimestamps(GeneralStage<?> stage) {
        return ((ComputeStageImplBase<?>) stage).fnAdapter == ComputeStageImplBase.ADAPT_TO_JET_EVENT;
    }

    /** The names of those whose items reach the stage, which those on the side of a hash join do not. */
    public static List<String> batchSourcesBefore(GeneralStage<?> stage) {
        return transformsBefore(stage, false).stream()
                .filter(BatchSourceTransform.class::isInstance)
                .map(Transform::name)
                .toList();
    }

    public static boolean hasStreamSourceBefore(GeneralStage<?> stage) {
        return transformsBefore(stage, false).stream().anyMatch(StreamSourceTransform.class::isInstance);
    }

    public static boolean hasStreamSource(Pipeline pipeline) {
        return transformsOf(pipeline).stream().anyMatch(StreamSourceTransform.class::isInstance);
    }

    public static boolean hasBatchSource(Pipeline pipeline) {
        return transformsOf(pipeline).stream().anyMatch(BatchSourceTransform.class::isInstance);
    }

    /** What a {@code rebalance} at the end of this stage partitions by, if there is one. */
    @SuppressWarnings("unchecked")
    public static @Nullable FunctionEx<Object, ?> rebalanceKeyOf(GeneralStage<?> stage) {
        return (FunctionEx<Object, ?>) Reflection.get(stage, ComputeStageImplBase.class, "rebalanceKeyFn");
    }

    /** Jet would let a {@code rebalance} before the stage take the place of the stage's own key. */
    public static void ignoreRebalance(GeneralStage<?> stage) {
        AbstractTransform transform = (AbstractTransform) AbstractStage.transformOf(stage);
        transform.setRebalanceInput(0, false);
        transform.setPartitionKeyFnForInput(0, null);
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
}
