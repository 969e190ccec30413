package io.jetsnake.internal.dag;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.Functions;
import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.jet.InitialStates;
import io.jetsnake.internal.spec.Setting;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Leads each initial state into its stateful stage. A pipeline has no stage with two inputs of different kinds, so there it ends
 * in a sink. The stage reads it first, and Jet takes no snapshot meanwhile, so each has all of it.
 */
final class InitialInputs {
    private final PlannedDag dag;
    private final List<Link> links;

    /** The stage and the sink are transforms. */
    record Link(Object stage, Object sink, String version) implements Serializable {}

    InitialInputs(PlannedDag dag, List<Link> links) {
        this.dag = dag;
        this.links = links;
    }

    Map<Vertex, String> versions() {
        Map<Vertex, String> versions = new HashMap<>();
        links.forEach(link -> versions.put(dag.vertexOf(link.stage), link.version));
        return versions;
    }

    /** The vertices that serve initial states alone, each with the names of their stages. For before {@link #connect}. */
    Map<Vertex, List<String>> makers() {
        Set<Vertex> needed = new HashSet<>();
        List<Vertex> sinks = links.stream().map(link -> dag.vertexOf(link.sink)).toList();
        dag.vertices().stream()
                .filter(vertex -> dag.plan.isSink(vertex) && !sinks.contains(vertex))
                .forEach(sink -> needed.addAll(dag.allUpstream(sink)));
        Map<Vertex, List<String>> makers = new HashMap<>();
        for (Link link : links) {
            for (Vertex vertex : dag.allUpstream(dag.vertexOf(link.sink))) {
                if (!needed.contains(vertex)) {
                    makers.computeIfAbsent(vertex, unused -> new ArrayList<>())
                            .add(dag.vertexOf(link.stage).getName());
                }
            }
        }
        return makers;
    }

    /** @throws IllegalArgumentException if a stage could not read its initial state before its input */
    void connect() {
        for (Link link : links) {
            Vertex stage = dag.vertexOf(link.stage);
            Vertex sink = dag.vertexOf(link.sink);
            if (!Collections.disjoint(dag.allUpstream(sink), dag.allUpstream(stage))) {
                throw new IllegalArgumentException("The initial state of '" + stage.getName() + "' shares a source with"
                        + " that stage's input, so it cannot be read first. Give it a source of its own");
            }
            requireNonNull(dag.pythonStage(stage)).set(Setting.HAS_INITIAL_STATE, true);
            dag.plan
                    .dag()
                    .edge(Edge.from(sink)
                            .to(stage, InitialStates.ORDINAL)
                            .distributed()
                            .partitioned(Functions.entryKey())
                            .priority(-1));
        }
    }
}
