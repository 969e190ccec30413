package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.pipeline.BatchStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes lists of a position and a run of outputs, and emits the runs in order. A position is a list of two marks, and one
 * run's end is the next one's start.
 */
public final class InOrder extends AbstractProcessor {
    private final Map<Object, List<?>> early = new HashMap<>();
    private final FlatMapper<List<?>, Object> due = flatMapper(this::add);
    private Object next = 0L;

    /** Has one processor in the cluster get all of the stage's outputs. */
    public static BatchStage<Object> after(BatchStage<Object> stage) {
        return stage.groupingKey(new OneKey())
                .customTransform("order", new Factory())
                .setLocalParallelism(1);
    }

    @Override
    protected boolean tryProcess(int ordinal, Object item) {
        return due.tryProcess((List<?>) item);
    }

    @Override
    public boolean complete() {
        if (!early.isEmpty()) {
            throw new JetException("some items never arrived, so those after them were not written. "
                    + "Was a queue in the cluster cleared?");
        }
        return true;
    }

    private Traverser<Object> add(List<?> pair) {
        early.put(((List<?>) pair.get(0)).get(0), pair);
        List<Object> outputs = new ArrayList<>();
        for (List<?> first; (first = early.remove(next)) != null; next = ((List<?>) first.get(0)).get(1)) {
            outputs.addAll((List<?>) first.get(1));
        }
        return Traversers.traverseIterable(outputs);
    }

    private record OneKey() implements FunctionEx<Object, String> {
        @Override
        public String applyEx(Object item) {
            return "all";
        }
    }

    private record Factory() implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new InOrder();
        }
    }
}
