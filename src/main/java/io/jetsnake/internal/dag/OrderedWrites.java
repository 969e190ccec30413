package io.jetsnake.internal.dag;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.hazelcast.Wrapper;

/** Has a sink into a map finish each write before the next. Jet makes several at a time, and a later one can overtake. */
final class OrderedWrites extends Wrapper {
    private OrderedWrites(Processor sink) {
        super(sink);
    }

    /** Other sinks stay as they are. */
    static void guard(Vertex sink) {
        Wrapper.add(sink, new Wrap());
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        // These sinks save nothing. They only tell whether all that they have taken is written.
        if (saveToSnapshot()) {
            super.process(ordinal, inbox);
        }
    }

    private record Wrap() implements FunctionEx<Processor, Processor> {
        @Override
        public Processor applyEx(Processor sink) {
            return writesAsynchronously(sink) ? new OrderedWrites(sink) : sink;
        }
    }
}
