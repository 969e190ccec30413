package io.jetsnake.internal.dag;

import com.hazelcast.jet.core.DAG;
import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Edge.RoutingPolicy;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.hazelcast.JetPlan;
import io.jetsnake.internal.jet.StageMetaSupplier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline's DAG, with our stages in it. The side inputs of hash joins are left out of its edges. */
final class PlannedDag {
    final JetPlan plan;
    private final DAG dag;
    private final List<Vertex> vertices = new ArrayList<>();
    private final Map<Object, DagHook.Role> roles;

    PlannedDag(JetPlan plan, Map<Object, DagHook.Role> roles) {
        this.plan = plan;
        this.dag = plan.dag();
        this.roles = roles;
        dag.forEach(vertices::add);
    }

    /** Each comes after those that it reads. */
    List<Vertex> vertices() {
        return vertices;
    }

    /** As their stages were added to the pipeline. Jet's own order of parallel branches differs from run to run. */
    List<Vertex> inWrittenOrder() {
        return vertices.stream()
                .sorted(Comparator.comparingInt(vertex -> plan.positionOf(standingFor(vertex))))
                .toList();
    }

    List<Edge> inputs(Vertex vertex) {
        return withoutJoinedSides(dag.getInboundEdges(vertex.getName()));
    }

    List<Edge> outputs(Vertex vertex) {
        return withoutJoinedSides(dag.getOutboundEdges(vertex.getName()));
    }

    /** Whether a {@code peek} or the side of a hash join gets its outputs too. */
    boolean hasOtherReaders(Vertex vertex) {
        return plan.isPeeked(vertex)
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
        return plan.supplierOf(vertex) instanceof StageMetaSupplier stage ? stage : null;
    }

    boolean isStatefulPython(Vertex vertex) {
        StageMetaSupplier stage = pythonStage(vertex);
        return stage != null && stage.settings().isKeyed();
    }

    boolean has(Vertex vertex, DagHook.Role role) {
        return roles.get(plan.transformOf(vertex)) == role;
    }

    List<Vertex> streamSources() {
        return vertices.stream().filter(plan::isStreamSource).toList();
    }

    /** Whether it reads a stream itself. Where a source needs a second vertex for its timestamps, that one stands for it. */
    boolean isStreamReader(Vertex vertex) {
        return inputs(vertex).isEmpty() && plan.isStreamSource(standingFor(vertex));
    }

    List<Vertex> streamReaders() {
        return vertices.stream().filter(this::isStreamReader).toList();
    }

    @Nullable
    Object transformOfReader(Vertex reader) {
        return plan.transformOf(standingFor(reader));
    }

    @SuppressWarnings("ReferenceEquality")
    Vertex vertexOf(Object transform) {
        return vertices.stream()
                .filter(vertex -> plan.transformOf(vertex) == transform)
                .findAny()
                .orElseThrow();
    }

    /** It and all that feed it, also as the side of a hash join. */
    Set<Vertex> allUpstream(Vertex end) {
        return reached(
                List.of(end),
                vertex -> dag.getInboundEdges(vertex.getName()).stream().map(Edge::getSource));
    }

    private Vertex standingFor(Vertex source) {
        List<Edge> edges = outputs(source);
        return plan.transformOf(source) == null && edges.size() == 1
                ? edges.get(0).getDestination()
                : source;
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
