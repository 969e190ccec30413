package io.jetsnake.internal.dag;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Stage;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.checkpoint.Claimant;
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.hazelcast.JetPlan;
import io.jetsnake.internal.hazelcast.Pipelines;
import io.jetsnake.internal.jet.CheckpointCoordinator;
import io.jetsnake.internal.jet.CheckpointedVertex;
import io.jetsnake.internal.jet.InitialStates;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Setting;
import java.io.Serial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adjusts the DAG that Jet makes of a pipeline, however the job is submitted. Jet stores only the DAG, so no job keeps this. */
public final class DagHook implements JetPlan.Adjustment {
    @Serial
    private static final long serialVersionUID = 1L;

    /** What a stage that runs no Python is to the adjustments. */
    public enum Role {
        /** It stands in for a stateful stage that needs its order. */
        STATEFUL,
        /** It takes items that carry their key, and emits them as they are. */
        PASSES_KEYS,
        /** It takes such items, and emits no keys. */
        DROPS_KEYS,
        /** It is a source that only sets a later stage going. */
        SAVES_NOTHING
    }

    private static final String CHECKPOINTS = "jetsnake checkpoints";

    private final Map<Object, Role> roles = new HashMap<>();
    private final Map<Object, Owner> owners = new HashMap<>();
    private final List<InitialInputs.Link> initialStates = new ArrayList<>();
    private @Nullable StartOptions checkpoints;
    private List<Claimant> claimants = List.of();

    private DagHook() {}

    /** Returns the pipeline's hook, which it adds if there is none. */
    public static DagHook of(Pipeline pipeline) {
        return (DagHook) JetPlan.adjustmentOf(pipeline, DagHook::new);
    }

    public static <S extends GeneralStage<?>> S mark(S stage, Role role) {
        of(stage.getPipeline()).roles.put(JetPlan.transformOf(stage), role);
        return stage;
    }

    /** For a Python program's stages, whose names in Jet do not tell what they are. */
    public static void describe(Stage stage, Owner owner) {
        of(stage.getPipeline()).owners.put(JetPlan.transformOf(stage), owner);
        if (owner.kind() == Owner.Kind.SOURCE
                && Pipelines.supplierOf((GeneralStage<?>) stage) instanceof StageMetaSupplier python) {
            python.set(Setting.IS_SOURCE, true);
        }
    }

    /** Gives a stateful Python stage its initial state, from items as {@link InitialStates} takes them. */
    public static void initialize(GeneralStage<?> stage, BatchStage<?> entries, String version) {
        DagHook hook = of(stage.getPipeline());
        Object transform = JetPlan.transformOf(stage);
        if (!(Pipelines.supplierOf(stage) instanceof StageMetaSupplier python
                && python.settings().isKeyed())) {
            throw new IllegalArgumentException(
                    "only a stateful Python stage takes an initial state, and '" + stage.name() + "' is none");
        }
        Arguments.require(
                entries.getPipeline().equals(stage.getPipeline()),
                "the initial state has to be in the stage's pipeline");
        Arguments.require(
                hook.initialStates.stream().noneMatch(link -> link.stage().equals(transform)),
                "the stage '" + stage.name() + "' has an initial state already");
        ProcessorMetaSupplier encoders = ProcessorMetaSupplier.of(1, InitialStates.Factory.of(python.settings()));
        Stage sink = entries.writeTo(Sinks.fromProcessor("initial state", encoders));
        hook.initialStates.add(new InitialInputs.Link(transform, JetPlan.transformOf(sink), version));
    }

    /** Null for none. */
    void setCheckpoints(@Nullable StartOptions options) {
        checkpoints = options;
    }

    /** For once the pipeline has been planned with checkpoints. */
    List<Claimant> claimants() {
        return claimants;
    }

    @Override
    public void adjust(JetPlan plan) {
        PlannedDag planned = new PlannedDag(plan, roles);
        new KeyOrder(planned).keep();
        CarriedKeys.arrange(planned);
        Set<Vertex> histories = BoundedInputs.readOnce(planned, checkpoints != null);
        planned.streamSources().forEach(WholeJournal::guard);
        InitialInputs initial = new InitialInputs(planned, initialStates);
        if (checkpoints != null) {
            claimants = Claimants.of(planned, owners, histories, initial.versions());
            claimants.stream()
                    .filter(claimant -> claimant.owner().kind() != Owner.Kind.STATELESS)
                    .forEach(claimant -> wrap(requireNonNull(plan.dag().getVertex(claimant.vertex())), List.of()));
            initial.makers().forEach(DagHook::wrap);
            plan.dag()
                    .newUniqueVertex(CHECKPOINTS, new CheckpointCoordinator(checkpoints, claimants))
                    .localParallelism(1);
        }
        initial.connect();
    }

    private static void wrap(Vertex vertex, List<String> seeded) {
        vertex.updateMetaSupplier(supplier -> new CheckpointedVertex(supplier, seeded));
    }
}
