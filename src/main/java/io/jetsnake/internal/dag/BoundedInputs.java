package io.jetsnake.internal.dag;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.hazelcast.StageStates;
import io.jetsnake.internal.hazelcast.Wrapper;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Has a bounded input count once in the state of a stream that it is merged with, although it starts over at each restart.
 *
 * <p>The vertex at which they meet reads the bounded input first. Jet takes no snapshot while it does, so every snapshot holds
 * all of that input, and an execution that starts from one drops it.
 */
final class BoundedInputs extends Wrapper {
    private final List<Integer> ordinals;

    private BoundedInputs(Processor merge, List<Integer> ordinals) {
        super(merge);
        this.ordinals = ordinals;
    }

    /**
     * Returns the vertices at which they meet.
     *
     * @param withJetsOwn whether Jet's windows and stateful stages count too, as they have to where every start is a restart
     */
    static Set<Vertex> readOnce(PlannedDag dag, boolean withJetsOwn) {
        Set<Vertex> endless = dag.downstream(dag.streamReaders(), edge -> true);
        List<Vertex> stateful = dag.vertices().stream()
                .filter(vertex -> dag.isStatefulPython(vertex)
                        || (withJetsOwn && StageStates.shapeOf(dag.plan.transformOf(vertex)) != null))
                .toList();
        Set<Vertex> merges = new HashSet<>();
        for (Vertex vertex : dag.upstream(stateful, edge -> true)) {
            List<Edge> bounded = dag.inputs(vertex).stream()
                    .filter(edge -> !endless.contains(edge.getSource()))
                    .toList();
            if (endless.contains(vertex) && !bounded.isEmpty()) {
                refuseDeadlock(dag, vertex, bounded, endless);
                bounded.forEach(edge -> edge.priority(-1));
                Wrapper.add(
                        vertex,
                        new Wrap(bounded.stream().map(Edge::getDestOrdinal).toList()));
                merges.add(vertex);
            }
        }
        return merges;
    }

    /** A source that also feeds the stream before the vertex could not end, since nobody would read that meanwhile. */
    private static void refuseDeadlock(PlannedDag dag, Vertex vertex, List<Edge> bounded, Set<Vertex> endless) {
        List<Vertex> inputs = dag.inputs(vertex).stream().map(Edge::getSource).toList();
        Set<Vertex> first = dag.upstream(bounded.stream().map(Edge::getSource).toList(), edge -> true);
        if (!Collections.disjoint(
                first, dag.upstream(inputs.stream().filter(endless::contains).toList(), edge -> true))) {
            throw new IllegalArgumentException(
                    "One bounded source is merged into a stream twice, the second time at '" + vertex.getName()
                            + "', so it cannot be read before that stream. Merge its branches with each other first");
        }
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        if (isRestored && ordinals.contains(ordinal)) {
            inbox.clear();
        } else {
            super.process(ordinal, inbox);
        }
    }

    private record Wrap(List<Integer> ordinals) implements FunctionEx<Processor, Processor> {
        @Override
        public Processor applyEx(Processor merge) {
            return new BoundedInputs(merge, ordinals);
        }
    }
}
