package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.internal.jet.Spill;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Takes lists of a position and a segment of outputs, and emits the segments in order. A position is a list of two marks, and one
 * segment's end is the next one's start. Segments at the mark "last" follow all others.
 */
public final class InOrder extends BlockingProcessor {
    private static final String LAST = "last";

    private final Map<Object, Segment> early = new HashMap<>();
    private Traverser<?> due = Traversers.empty();
    private final Spill spill = new Spill(() -> context().hazelcastInstance());
    private Object next = 0L;
    private long lastSegments;

    private record Segment(Object end, long bytes, Supplier<List<?>> outputs) {}

    /** Has one processor in the cluster get all of the stage's outputs. */
    public static BatchStage<Object> after(BatchStage<Object> stage) {
        return stage.groupingKey(new OneKey())
                .customTransform("order", new Factory())
                .setLocalParallelism(1);
    }

    @Override
    public boolean tryProcess() {
        while (emitFromTraverser(due)) {
            if (!early.containsKey(next)) {
                return true;
            }
            if (queued().isFull()) {
                break;
            }
            Segment segment = early.remove(next);
            List<?> outputs = segment.outputs.get();
            queued().add(outputs.size(), segment.bytes);
            due = Traversers.traverseIterable(outputs);
            next = segment.end;
        }
        return false;
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        while (tryProcess() && !inbox.isEmpty()) {
            List<?> pair = (List<?>) inbox.poll();
            List<?> position = (List<?>) pair.get(0);
            if (position.get(0).equals(LAST)) {
                position = List.of(LAST + lastSegments, LAST + (lastSegments + 1));
                lastSegments++;
            }
            List<?> outputs = (List<?>) pair.get(1);
            long bytes = Chunks.bytesOf(outputs);
            Supplier<List<?>> kept = position.get(0).equals(next) ? () -> outputs : spill.keep(outputs, bytes);
            early.put(position.get(0), new Segment(position.get(1), bytes, kept));
        }
    }

    @Override
    public boolean complete() {
        if (!tryProcess()) {
            return false;
        }
        if (early.containsKey(LAST + 0)) {
            next = LAST + 0;
            return false;
        }
        if (!early.isEmpty()) {
            throw new JetException("some items never arrived, so those after them were not written. "
                    + "Was a queue in the cluster cleared?");
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        spill.close();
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
