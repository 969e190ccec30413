package io.jetsnake.internal.dag;

import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.internal.hazelcast.JetPlan;
import java.io.Serial;
import java.util.HashMap;
import java.util.Map;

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
        DROPS_KEYS
    }

    private final Map<Object, Role> roles = new HashMap<>();

    private DagHook() {}

    /** Returns the pipeline's hook, which it adds if there is none. */
    public static DagHook of(Pipeline pipeline) {
        return (DagHook) JetPlan.adjustmentOf(pipeline, DagHook::new);
    }

    public static <S extends GeneralStage<?>> S mark(S stage, Role role) {
        of(stage.getPipeline()).roles.put(JetPlan.transformOf(stage), role);
        return stage;
    }

    @Override
    public void adjust(JetPlan plan) {
        PlannedDag planned = new PlannedDag(plan, roles);
        new KeyOrder(planned).keep();
        CarriedKeys.arrange(planned);
        BoundedInputs.readOnce(planned);
        planned.streamSources().forEach(WholeJournal::guard);
    }
}
