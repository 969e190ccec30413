package io.jetsnake.internal.dag;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.Sha256;
import io.jetsnake.internal.checkpoint.Claimant;
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.checkpoint.Owner.Kind;
import io.jetsnake.internal.hazelcast.StageStates;
import io.jetsnake.internal.jet.ConnectorContext;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of a stream's vertices may have something in a checkpoint, and what. One of which nothing is known may. A bounded
 * branch has nothing, since it starts over.
 */
final class Claimants {
    /** The names that stages have if nobody calls {@code setName}. Any other is an id. */
    private static final Pattern DEFAULT_NAME = Pattern.compile(
            "(flat)?map-stateful-(keyed|global)|rolling-aggregate"
                    + "|(sliding|session)-window|(map|flatMap|tryMap|tryFlatMap)(Stateful)?UsingPython|mapUsing\\w+|kafka|to kafka|files");

    private static final String PYTHON_STATE = "a Python value for each key";
    private static final String PLAIN_FORM = "{}";

    private final PlannedDag dag;
    private final Marks marks;
    private final Map<Object, Owner> described;
    private final Map<Vertex, Owner> owners = new LinkedHashMap<>();

    private Claimants(PlannedDag dag, Map<Object, Owner> described) {
        this.dag = dag;
        this.marks = new Marks(dag);
        this.described = described;
    }

    /**
     * @param described by their transforms, the owners that a Python program has described itself
     * @param histories where bounded inputs are merged into the stream
     * @param seeds the version of each initial state, by its stage
     */
    static List<Claimant> of(
            PlannedDag dag, Map<Object, Owner> described, Set<Vertex> histories, Map<Vertex, String> seeds) {
        Claimants claimants = new Claimants(dag, described);
        Set<Vertex> endless = dag.downstream(dag.streamReaders(), edge -> true);
        for (Vertex vertex : dag.inWrittenOrder()) {
            Owner owner = histories.contains(vertex)
                    ? claimants.historyAt(vertex, endless)
                    : endless.contains(vertex) ? claimants.ownerOf(vertex) : null;
            if (owner != null) {
                claimants.owners.put(vertex, owner);
            }
        }
        List<Claimant> all = new ArrayList<>();
        claimants.owners.forEach((vertex, owner) -> all.add(claimants.claimantOf(vertex, owner, seeds.get(vertex))));
        return all;
    }

    private Claimant claimantOf(Vertex vertex, Owner owner, @Nullable String seed) {
        List<Vertex> sources = among(dag.upstream(List.of(vertex), edge -> true), Kind.SOURCE);
        String place = sources.stream()
                .map(source -> describe(Objects.requireNonNull(owners.get(source))))
                .sorted()
                .collect(joining(", "));
        List<Vertex> needs = switch (owner.kind()) {
            case TIMESTAMPS -> sources;
            case HISTORY -> among(dag.downstream(List.of(vertex), edge -> true), Kind.STEP);
            default -> List.of();
        };
        return new Claimant(
                vertex.getName(),
                // A watermark would wait for ever for the partitions of a topic that is no longer read.
                owner.kind() == Kind.TIMESTAMPS ? Owner.of(Kind.TIMESTAMPS, owner.name(), "", place) : owner,
                place,
                needs.stream().map(Vertex::getName).toList(),
                seed);
    }

    private @Nullable Owner ownerOf(Vertex vertex) {
        Object transform = dag.plan.transformOf(vertex);
        StageMetaSupplier python = dag.pythonStage(vertex);
        Owner given = described.get(dag.isStreamReader(vertex) ? dag.transformOfReader(vertex) : transform);
        if (given != null) {
            return python == null || given.code().isEmpty()
                    ? given
                    : given.withCode(codeOf(python.settings(), given.code()));
        }
        if (python != null) {
            return python.settings().runsSteps() ? null : ofPythonStage(vertex, python.settings());
        }
        if (dag.has(vertex, DagHook.Role.SAVES_NOTHING) || StageStates.isStateless(transform)) {
            return null;
        }
        Map<String, String> tags = vertex.getMetaSupplier().getTags();
        String shape = tags.getOrDefault(ConnectorContext.SHAPE_TAG, "");
        if (dag.isStreamReader(vertex)) {
            String subjects = tags.get(ConnectorContext.SUBJECTS_TAG);
            return named(
                    vertex,
                    Kind.SOURCE,
                    StageStates.readsOwnJournal(vertex) ? Owner.JOURNAL : shape.isEmpty() ? "a source" : shape,
                    subjects == null ? List.of() : List.of(subjects.split(",")));
        }
        if (dag.plan.isStreamSource(vertex) || StageStates.addsTimestamps(transform)) {
            return Owner.of(Kind.TIMESTAMPS, "add-timestamps", "", "");
        }
        if (dag.plan.isSink(vertex)) {
            return named(vertex, Kind.SINK, shape.isEmpty() ? "a sink" : shape, List.of());
        }
        String state = StageStates.shapeOf(transform);
        return named(vertex, state == null ? Kind.OTHER : Kind.STEP, state == null ? "a processor" : state, List.of());
    }

    private Owner ofPythonStage(Vertex vertex, StageSettings settings) {
        String time =
                settings.get(Setting.TIME_MODE) == Setting.TimeMode.EVENT ? " with timestamps" : " without timestamps";
        Owner named = settings.isKeyed()
                ? named(vertex, Kind.STEP, PYTHON_STATE + time, List.of())
                : named(vertex, Kind.STATELESS, "", List.of());
        String handler = settings.get(Setting.HANDLER_MODULE) + "." + settings.get(Setting.HANDLER_FUNCTION)
                + settings.sources().stream()
                        .map(source -> source.location().toString().replaceFirst("(?s).*/(?=.)", ""))
                        .toList();
        return new Owner(
                named.kind(),
                named.name(),
                named.id(),
                named.shape(),
                List.of(),
                PLAIN_FORM,
                codeOf(settings, ""),
                Stream.concat(Stream.of(handler), named.marks().stream().skip(1))
                        .toList());
    }

    /** It is recognised by the bounded sources that it takes in. */
    private Owner historyAt(Vertex merge, Set<Vertex> endless) {
        String sources = dag.upstream(List.of(merge), edge -> !endless.contains(edge.getSource())).stream()
                .filter(vertex -> dag.inputs(vertex).isEmpty())
                .map(this::nameOf)
                .sorted()
                .collect(joining(", "));
        return new Owner(Kind.HISTORY, "history(" + sources + ")", "", "", List.of(sources), "", "", List.of());
    }

    /** A name that several stages have is no id. */
    private Owner named(Vertex vertex, Kind kind, String shape, List<String> subjects) {
        String name = nameOf(vertex);
        boolean isShared =
                dag.vertices().stream().map(this::nameOf).filter(name::equals).count() > 1;
        String id = isShared || DEFAULT_NAME.matcher(name).matches() ? "" : name;
        List<String> own =
                kind == Kind.STEP ? marks.of(vertex, StageStates.markOf(dag.plan.transformOf(vertex))) : List.of();
        return new Owner(kind, name, id, shape, subjects, "", "", own);
    }

    /** Without the number that Jet gives to stages of the same name, in their order. */
    private String nameOf(Vertex vertex) {
        String base = vertex.getName().replaceFirst("-\\d+$", "");
        return dag.plan.dag().getVertex(base) == null ? vertex.getName() : base;
    }

    private List<Vertex> among(Set<Vertex> vertices, Kind kind) {
        return vertices.stream()
                .filter(vertex -> owners.containsKey(vertex)
                        && Objects.requireNonNull(owners.get(vertex)).kind() == kind)
                .toList();
    }

    private static String describe(Owner source) {
        return (source.id().isEmpty() ? source.name() : source.id()) + source.subjects();
    }

    /** A program's steps are in a file that changes with their neighbours, so the program tells of those itself. */
    private static String codeOf(StageSettings settings, String steps) {
        MessageDigest digest = Sha256.newDigest();
        List<Object> parts = new ArrayList<>(List.of(
                steps,
                settings.get(Setting.HANDLER_MODULE),
                settings.get(Setting.HANDLER_FUNCTION),
                settings.find(Setting.VERSION).orElse("")));
        settings.sources().stream()
                .filter(source -> !source.name().equals(StageSettings.STEPS_FILE))
                .forEach(source -> parts.add(source.name() + " "
                        + Objects.requireNonNullElseGet(source.sha256(), source.location()::toString)));
        digest.update(parts.toString().getBytes(UTF_8));
        return Sha256.hex(digest);
    }
}
