package io.jetsnake.internal.dag;

import com.hazelcast.jet.core.DAG;
import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Edge.RoutingPolicy;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.pipeline.Planner;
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
import io.jetsnake.internal.Reflection;
import io.jetsnake.internal.jet.StageMetaSupplier;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline's DAG, with what each vertex was in the pipeline. The side inputs of hash joins are left out of its edges. */
final class PlannedDag {
    private final DAG dag;
    private final List<Vertex> vertices = new ArrayList<>();
    private final Map<Vertex, Transform> transforms = new HashMap<>();
    private final Set<Vertex> peeked = new HashSet<>();
    private final Map<Transform, DagHook.Role> roles;

    PlannedDag(Planner planner, Map<Transform, DagHook.Role> roles) {
        this.dag = planner.dag;
        this.roles = roles;
        dag.forEach(vertices::add);
        planner.transform2vertex.forEach((transform, planned) -> {
            if (transform instanceof PeekTransform) {
                peeked.add(planned.v);
            } else {
                transforms.put(planned.v, transform);
            }
        });
    }

    /** Each comes after those that it reads. */
    List<Vertex> vertices() {
        return vertices;
    }

    List<Edge> inputs(Vertex vertex) {
        return withoutJoinedSides(dag.getInboundEdges(vertex.getName()));
    }

    List<Edge> outputs(Vertex vertex) {
        return withoutJoinedSides(dag.getOutboundEdges(vertex.getName()));
    }

    /** Whether a {@code peek} or the side of a hash join gets its outputs too. */
    boolean hasOtherReaders(Vertex vertex) {
        return peeked.contains(vertex)
                || outputs(vertex).size()
                        < dag.getOutboundEdges(vertex.getName()).size();
    }

    /** These vertices, and all that feed them through edges that pass the test. */
    Set<Vertex> upstream(Collection<Vertex> start, Predicate<Edge> follows) {
        return reached(start, vertex -> inputs(vertex).stream().filter(follows).map(Edge::getSource));
    }

    /** These vertices, and all that they feed through edges that pass the test. */
    Set<Vertex> downstream(Collection<Vertex> start, Predicate<Edge> follows) {
        return reached(start, vertex -> outputs(vertex).stream().filter(follows).map(Edge::getDestination));
    }

    @Nullable
    StageMetaSupplier pythonStage(Vertex vertex) {
        return supplierOf(vertex) instanceof StageMetaSupplier stage ? stage : null;
    }

    boolean isStatefulPython(Vertex vertex) {
        StageMetaSupplier stage = pythonStage(vertex);
        return stage != null && stage.settings().isKeyed();
    }

    boolean has(Vertex vertex, DagHook.Role role) {
        return roles.get(transforms.get(vertex)) == role;
    }

    /** What {@code setLocalParallelism} was given, or Jet's mark for its default. */
    int askedParallelism(Vertex vertex) {
        Transform transform = transforms.get(vertex);
        return transform == null ? Vertex.LOCAL_PARALLELISM_USE_DEFAULT : transform.localParallelism();
    }

    List<Vertex> streamSources() {
        return vertices.stream()
                .filter(vertex -> transforms.get(vertex) instanceof StreamSourceTransform)
                .toList();
    }

    boolean isSink(Vertex vertex) {
        return transforms.get(vertex) instanceof SinkTransform;
    }

    /** Whether its outputs are the same in whatever order its inputs come. */
    boolean gathers(Vertex vertex) {
        Transform transform = transforms.get(vertex);
        return transform instanceof AggregateTransform
                || transform instanceof GroupTransform
                || transform instanceof SortTransform
                || transform instanceof WindowAggregateTransform
                || transform instanceof WindowGroupTransform;
    }

    /** Whether it is a {@code mapUsingServiceAsync} that was told not to keep the order. Only its lambda shows that. */
    boolean emitsAsCallsEnd(Vertex vertex) {
        String unordered = AsyncTransformUsingServiceUnorderedP.class.getName().replace('.', '/');
        List<String> makers = new ArrayList<>();
        try (ObjectOutputStream probe = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected @Nullable Object replaceObject(Object part) {
                if (part instanceof SerializedLambda lambda) {
                    makers.add(lambda.getImplClass());
                }
                return part instanceof Serializable ? part : null;
            }
        }) {
            probe.writeObject(pythonStage(vertex) == null ? supplierOf(vertex) : null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return makers.contains(unordered);
    }

    private @Nullable Object supplierOf(Vertex vertex) {
        return transforms.get(vertex) instanceof ProcessorTransform custom
                ? Reflection.get(custom, ProcessorTransform.class, "processorSupplier")
                : null;
    }

    private static List<Edge> withoutJoinedSides(List<Edge> edges) {
        return edges.stream()
                .filter(edge -> edge.getRoutingPolicy() != RoutingPolicy.BROADCAST)
                .toList();
    }

    private static Set<Vertex> reached(Collection<Vertex> start, Function<Vertex, Stream<Vertex>> neighbours) {
        Set<Vertex> seen = new LinkedHashSet<>();
        for (Deque<Vertex> left = new ArrayDeque<>(start); !left.isEmpty(); ) {
            Vertex next = left.remove();
            if (seen.add(next)) {
                neighbours.apply(next).forEach(left::add);
            }
        }
        return seen;
    }
}
