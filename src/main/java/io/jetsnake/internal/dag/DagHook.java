package io.jetsnake.internal.dag;

import com.hazelcast.jet.impl.pipeline.AbstractStage;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.impl.pipeline.Planner;
import com.hazelcast.jet.impl.pipeline.SinkImpl;
import com.hazelcast.jet.impl.pipeline.transform.SinkTransform;
import com.hazelcast.jet.impl.pipeline.transform.Transform;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import io.jetsnake.internal.Reflection;
import java.io.Serial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gets the last word when Jet turns a pipeline into a DAG, however the job is submitted. A stage cannot do that itself, since
 * the stages after it do not exist when it is added. Jet stores only the DAG, so no job keeps this class.
 */
public final class DagHook extends SinkTransform<Object> {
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

    private final Map<Transform, Role> roles = new HashMap<>();

    private DagHook() {
        super((SinkImpl<Object>) Sinks.noop(), List.of(), new int[0]);
        setName("jetsnake");
    }

    /** Returns the pipeline's hook, which it adds if there is none. */
    @SuppressWarnings("unchecked")
    public static DagHook of(Pipeline pipeline) {
        var transforms = (Map<Transform, List<Transform>>) Reflection.get(pipeline, PipelineImpl.class, "adjacencyMap");
        if (transforms instanceof HookLast hooked) {
            return hooked.hook;
        }
        HookLast hooked = new HookLast();
        transforms.forEach(hooked::putIfAbsent);
        Reflection.set(pipeline, PipelineImpl.class, "adjacencyMap", hooked);
        return hooked.hook;
    }

    public static <S extends GeneralStage<?>> S mark(S stage, Role role) {
        of(stage.getPipeline()).roles.put(AbstractStage.transformOf(stage), role);
        return stage;
    }

    @Override
    public void addToDag(Planner planner, PipelineImpl.Context context) {
        PlannedDag planned = new PlannedDag(planner, roles);
        new KeyOrder(planned).keep();
        CarriedKeys.arrange(planned);
        BoundedInputs.readOnce(planned);
        planned.streamSources().forEach(WholeJournal::guard);
    }

    /** Jet plans a pipeline's transforms in the order of this map. */
    private static final class HookLast extends LinkedHashMap<Transform, List<Transform>> {
        @Serial
        private static final long serialVersionUID = 1L;

        final DagHook hook = new DagHook();

        @Override
        public @Nullable List<Transform> putIfAbsent(Transform transform, List<Transform> readers) {
            remove(hook);
            List<Transform> earlier = super.putIfAbsent(transform, readers);
            put(hook, new ArrayList<>());
            return earlier;
        }
    }
}
