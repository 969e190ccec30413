package io.jetsnake.internal.dag;

import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Edge.RoutingPolicy;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Setting;
import java.util.List;

/**
 * Has a stateful stage's outputs carry their key as far as an updatable stage, whose canary can then take whole keys. That needs
 * a way on which only our own processors see them.
 */
final class CarriedKeys {
    private final PlannedDag dag;

    private CarriedKeys(PlannedDag dag) {
        this.dag = dag;
    }

    static void arrange(PlannedDag dag) {
        CarriedKeys keys = new CarriedKeys(dag);
        List<Vertex> stateful =
                dag.vertices().stream().filter(dag::isStatefulPython).toList();
        for (Vertex vertex : dag.downstream(stateful, edge -> true)) {
            StageMetaSupplier stage = dag.pythonStage(vertex);
            if (stage != null && keys.areWantedAfter(vertex)) {
                stage.set(Setting.CARRIES_KEYS, true);
            }
        }
    }

    private boolean areWantedAfter(Vertex vertex) {
        return areTakenAfter(vertex)
                && dag.outputs(vertex).stream().map(Edge::getDestination).anyMatch(next -> {
                    StageMetaSupplier stage = dag.pythonStage(next);
                    return (stage != null && stage.settings().get(Setting.UPDATABLE))
                            || (!dag.has(next, DagHook.Role.DROPS_KEYS) && areWantedAfter(next));
                });
    }

    private boolean areTakenAfter(Vertex vertex) {
        return !dag.hasOtherReaders(vertex)
                && dag.outputs(vertex).stream().allMatch(edge -> {
                    Vertex next = edge.getDestination();
                    return edge.isLocal()
                            && edge.getRoutingPolicy() != RoutingPolicy.PARTITIONED
                            && (dag.pythonStage(next) != null
                                    || dag.has(next, DagHook.Role.DROPS_KEYS)
                                    || (dag.has(next, DagHook.Role.PASSES_KEYS) && areTakenAfter(next)));
                });
    }
}
