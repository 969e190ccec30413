package io.jetsnake.internal.dag;

import static com.hazelcast.jet.core.Vertex.LOCAL_PARALLELISM_USE_DEFAULT;

import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Edge.RoutingPolicy;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps a key's items in order from the sources, through a stateful stage, into the sinks. Unlike Jet's
 * {@code setPreserveOrder}, it leaves the pipeline's other branches alone.
 *
 * <p>Order holds on an edge that is partitioned, or on which each processor feeds one other. The second allows a stage no more
 * processors than the one before it has, so a Python stage that needs more gets its workers as a pool.
 */
final class KeyOrder {
    private static final String OPT_OUT = " If the order does not matter, say so with setKeepOrder(false)";

    private final PlannedDag dag;
    private final Set<Vertex> ordered = new HashSet<>();

    KeyOrder(PlannedDag dag) {
        this.dag = dag;
    }

    /** @throws IllegalArgumentException if a stage gives up an order that is needed */
    void keep() {
        List<Vertex> stateful = dag.vertices().stream().filter(this::needsOrder).toList();
        for (Vertex stage : stateful) {
            Set<Vertex> before = dag.upstream(List.of(stage), edge -> !dag.plan.gathers(edge.getSource()));
            before.forEach(vertex -> refuseDisorder(vertex, "the stateful stage '" + stage.getName() + "'"));
            ordered.addAll(before);
            orderOutputs(stage);
        }
        dag.downstream(stateful, edge -> true).stream().filter(dag.plan::isSink).forEach(OrderedWrites::guard);
        dag.vertices().forEach(this::arrange);
    }

    private boolean needsOrder(Vertex vertex) {
        StageMetaSupplier stage = dag.pythonStage(vertex);
        return stage == null
                ? dag.has(vertex, DagHook.Role.STATEFUL)
                : stage.settings().isKeyed() && stage.settings().get(Setting.KEEP_ORDER);
    }

    /** A sink that is partitioned, as a map's is, keeps each key's last value. For others, a rebalance is the user's choice. */
    private void orderOutputs(Vertex stage) {
        Set<Vertex> after = dag.downstream(List.of(stage), edge -> !dag.plan.gathers(edge.getDestination()));
        ordered.addAll(
                dag.downstream(List.of(stage), edge -> after.contains(edge.getDestination()) && !isDealtOut(edge)));
        for (Vertex sink : after) {
            if (dag.plan.isSink(sink) && dag.inputs(sink).stream().anyMatch(KeyOrder::isPartitioned)) {
                dag.upstream(List.of(sink), edge -> after.contains(edge.getSource()))
                        .forEach(vertex -> refuseDisorder(
                                vertex, "the sink '" + sink.getName() + "' after '" + stage.getName() + "'"));
            }
        }
    }

    private void refuseDisorder(Vertex vertex, String reader) {
        if (dag.inputs(vertex).stream().anyMatch(KeyOrder::isDealtOut)) {
            throw new IllegalArgumentException(
                    "The rebalance() before '" + vertex.getName() + "' would reorder a key's items for " + reader
                            + ". Use rebalance(keyFn) with that key, or leave it out." + OPT_OUT);
        }
        if (dag.pythonStage(vertex) == null && dag.plan.emitsAsCallsEnd(vertex)) {
            throw new IllegalArgumentException("The stage '" + vertex.getName() + "' would reorder a key's items for "
                    + reader + ". Give it true for preserveOrder." + OPT_OUT);
        }
    }

    /** For after the vertices that it reads. */
    private void arrange(Vertex vertex) {
        int asked = dag.plan.askedParallelism(vertex);
        StageMetaSupplier stage = dag.pythonStage(vertex);
        boolean isUsersOwn = stage != null
                && (stage.settings().isKeyed() || !stage.settings().runsSteps());
        // Jet has capped it already if the pipeline preserves order, even where the edge is partitioned.
        int wanted = isUsersOwn && asked != LOCAL_PARALLELISM_USE_DEFAULT ? asked : vertex.getLocalParallelism();
        int allowed = wanted;
        for (Edge edge : dag.inputs(vertex)) {
            if (ordered.contains(vertex) && edge.isLocal() && edge.getRoutingPolicy() == RoutingPolicy.UNICAST) {
                edge.isolated();
            }
            if (edge.getRoutingPolicy() == RoutingPolicy.ISOLATED) {
                allowed = fewer(allowed, edge.getSource().getLocalParallelism());
            }
        }
        vertex.localParallelism(allowed);
        if (stage != null && isUsersOwn && wanted > allowed && !stage.settings().has(Setting.WORKERS)) {
            stage.set(Setting.WORKERS, new Range(wanted, wanted));
        }
    }

    /** A DAG that was planned away from the cluster lacks its default, so only the same value is surely not more. */
    private static int fewer(int own, int before) {
        if (own == 1) {
            return own;
        }
        return own == LOCAL_PARALLELISM_USE_DEFAULT ? before : Math.min(own, before);
    }

    private static boolean isDealtOut(Edge edge) {
        return !edge.isLocal() && edge.getRoutingPolicy() == RoutingPolicy.UNICAST;
    }

    private static boolean isPartitioned(Edge edge) {
        return edge.getRoutingPolicy() == RoutingPolicy.PARTITIONED
                && edge.getPartitioner().getConstantPartitioningKey() == null;
    }
}
