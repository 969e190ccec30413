package io.jetsnake.internal.dag;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.connector.AsyncHazelcastWriterP;
import com.hazelcast.jet.impl.processor.ProcessorWrapper;

/** Has a sink into a map finish each write before the next. Jet makes several at a time, and a later one can overtake. */
final class OrderedWrites extends ProcessorWrapper {
    private OrderedWrites(Processor sink) {
        super(sink);
    }

    /** Other sinks stay as they are. */
    static void guard(Vertex sink) {
        Wrappers.add(sink, new Wrap());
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
            return Wrappers.innermost(sink) instanceof AsyncHazelcastWriterP ? new OrderedWrites(sink) : sink;
        }
    }
}
