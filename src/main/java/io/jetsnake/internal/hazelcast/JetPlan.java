package io.jetsnake.internal.hazelcast;

import com.hazelcast.jet.core.DAG;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.pipeline.AbstractStage;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.impl.pipeline.Planner;
import com.hazelcast.jet.impl.pipeline.SinkImpl;
import com.hazelcast.jet.impl.pipeline.transform.AggregateTransform;
import com.hazelcast.jet.impl.pipeline.transform.GroupTransform;
import com.hazelcast.jet.impl.pipeline.transform.PeekTransform;
import com.hazelcast.jet.impl.pipeline.transform.ProcessorTransform;
import com.hazelcast.jet.impl.pipeline.transform.SinkTransform;
import com.hazelcast.jet.impl.pipeline.transform.SortTransform;
import com.hazelcast.jet.impl.pipeline.transform.StreamSourceTransform;
import com.hazelcast.jet.impl.pipeline.transform.Transform;
import com.hazelcast.jet.impl.pipeline.transform.WindowAggregateTransform;
import com.hazelcast.jet.impl.pipeline.transform.WindowGroupTransform;
import com.hazelcast.jet.impl.processor.AsyncTransformUsingServiceUnorderedP;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.SinkStage;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Stage;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The DAG that Jet has planned for a pipeline, with what each vertex was there. */
public final class JetPlan {
    private final DAG dag;
    private final Map<Vertex, Transform> transforms = new HashMap<>();
    private final Set<Vertex> peeked = new HashSet<>();
    private final List<Transform> written;

    /** Gets the last word in the planning. A stage cannot, since the stages after it do not exist when it is added. */
    public interface Adjustment extends Serializable {
        void adjust(JetPlan plan);
    }

    private JetPlan(Planner planner) {
        this.dag = planner.dag;
        this.written = List.copyOf(
                transformsOf(Reflection.get(planner, Planner.class, "pipeline")).keySet());
        planner.transform2vertex.forEach((transform, planned) -> {
            if (transform instanceof PeekTransform) {
                peeked.add(planned.v);
            } else {
                transforms.put(planned.v, transform);
            }
        });
    }

    /** Returns the pipeline's one adjustment, which it makes if there is none. */
    public static Adjustment adjustmentOf(Pipeline pipeline, Supplier<Adjustment> maker) {
        Map<Transform, List<Transform>> transforms = transformsOf(pipeline);
        if (transforms instanceof HookLast hooked) {
            return hooked.hook.adjustment;
        }
        HookLast hooked = new HookLast(new Hook(maker.get()));
        transforms.forEach(hooked::putIfAbsent);
        Reflection.set(pipeline, PipelineImpl.class, "adjacencyMap", hooked);
        return hooked.hook.adjustment;
    }

    @SuppressWarnings("unchecked")
    private static Map<Transform, List<Transform>> transformsOf(Object pipeline) {
        return (Map<Transform, List<Transform>>) Reflection.get(pipeline, PipelineImpl.class, "adjacencyMap");
    }

    /** Stands for the stage, and later for its vertex. */
    public static Object transformOf(Stage stage) {
        return stage instanceof SinkStage sink
                ? AbstractStage.transformOf(sink)
                : AbstractStage.transformOf((GeneralStage<?>) stage);
    }

    public @Nullable Object transformOf(Vertex vertex) {
        return transforms.get(vertex);
    }

    /** Of its stage among those of the pipeline, or -1 if it is not one stage's. */
    public int positionOf(Vertex vertex) {
        Transform transform = transforms.get(vertex);
        return transform == null ? -1 : written.indexOf(transform);
    }

    public DAG dag() {
        return dag;
    }

    public boolean isPeeked(Vertex vertex) {
        return peeked.contains(vertex);
    }

    public boolean isStreamSource(Vertex vertex) {
        return transforms.get(vertex) instanceof StreamSourceTransform;
    }

    /** What {@code setLocalParallelism} was given, or Jet's mark for its default. */
    public int askedParallelism(Vertex vertex) {
        Transform transform = transforms.get(vertex);
        return transform == null ? Vertex.LOCAL_PARALLELISM_USE_DEFAULT : transform.localParallelism();
    }

    public boolean isSink(Vertex vertex) {
        return transforms.get(vertex) instanceof SinkTransform;
    }

    /** Whether its outputs are the same in whatever order its inputs come. */
    public boolean gathers(Vertex vertex) {
        Transform transform = transforms.get(vertex);
        return transform instanceof AggregateTransform
                || transform instanceof GroupTransform
                || transform instanceof SortTransform
                || transform instanceof WindowAggregateTransform
                || transform instanceof WindowGroupTransform;
    }

    /** Whether it is a {@code mapUsingServiceAsync} that was told not to keep the order. Only its lambda shows that. */
    public boolean emitsAsCallsEnd(Vertex vertex) {
        String unordered = AsyncTransformUsingServiceUnorderedP.class.getName().replace('.', '/');
        return lambdasIn(supplierOf(vertex)).stream()
                .anyMatch(lambda -> lambda.getImplClass().equals(unordered));
    }

    /** In the order of their serialization. */
    static List<SerializedLambda> lambdasIn(@Nullable Object whole) {
        List<SerializedLambda> lambdas = new ArrayList<>();
        try (ObjectOutputStream probe = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected @Nullable Object replaceObject(Object part) {
                if (part instanceof SerializedLambda lambda) {
                    lambdas.add(lambda);
                }
                return part instanceof Serializable ? part : null;
            }
        }) {
            probe.writeObject(whole);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return lambdas;
    }

    public @Nullable Object supplierOf(Vertex vertex) {
        return transforms.get(vertex) instanceof ProcessorTransform custom
                ? Reflection.get(custom, ProcessorTransform.class, "processorSupplier")
                : null;
    }

    private static final class Hook extends SinkTransform<Object> {
        @Serial
        private static final long serialVersionUID = 1L;

        final Adjustment adjustment;

        Hook(Adjustment adjustment) {
            super((SinkImpl<Object>) Sinks.noop(), List.of(), new int[0]);
            this.adjustment = adjustment;
            setName("jetsnake");
        }

        @Override
        public void addToDag(Planner planner, PipelineImpl.Context context) {
            adjustment.adjust(new JetPlan(planner));
        }
    }

    /** Jet plans a pipeline's transforms in the order of this map. */
    private static final class HookLast extends LinkedHashMap<Transform, List<Transform>> {
        @Serial
        private static final long serialVersionUID = 1L;

        final Hook hook;

        HookLast(Hook hook) {
            this.hook = hook;
        }

        @Override
        public @Nullable List<Transform> putIfAbsent(Transform transform, List<Transform> readers) {
            remove(hook);
            List<Transform> earlier = super.putIfAbsent(transform, readers);
            put(hook, new ArrayList<>());
            return earlier;
        }
    }
}
