package io.jetsnake.client.member;

import com.hazelcast.function.PredicateEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.pipeline.GeneralStage;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.hazelcast.Pipelines;
import io.jetsnake.internal.jet.KeyedItem;
import io.jetsnake.internal.wire.Envelope;
import org.jspecify.annotations.Nullable;

/** Parts a Python stage's bad and late items from its other outputs. */
public final class SideOutputs {
    private SideOutputs() {}

    public static GeneralStage<Object> without(GeneralStage<Object> stage, int parallelism) {
        return DagHook.mark(
                stage.filter(new IsMain()).setName("good").setLocalParallelism(parallelism), DagHook.Role.PASSES_KEYS);
    }

    /** The envelopes for one sink, without timestamps. In a streaming job they are a stream, wherever they come from. */
    public static GeneralStage<Object> only(GeneralStage<Object> stage, long sink, int parallelism, boolean asStream) {
        GeneralStage<Object> own = DagHook.mark(
                stage.customTransform("aside", new Factory(sink)).setLocalParallelism(parallelism),
                DagHook.Role.DROPS_KEYS);
        return asStream ? Pipelines.asStream(own, false) : own;
    }

    private static byte @Nullable [] sideOutputIn(Object item) {
        return KeyedItem.payloadOf(item) instanceof byte[] envelope
                        && Envelope.kindOf(envelope) == Envelope.Kind.SIDE_OUTPUT
                ? envelope
                : null;
    }

    record IsMain() implements PredicateEx<Object> {
        @Override
        public boolean testEx(Object output) {
            return sideOutputIn(output) == null;
        }
    }

    record Factory(long sink) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new AbstractProcessor() {
                @Override
                protected boolean tryProcess(int ordinal, Object item) {
                    byte[] envelope = sideOutputIn(item);
                    return envelope == null || Envelope.timeOf(envelope) != sink || tryEmit(envelope);
                }

                @Override
                public boolean tryProcessWatermark(Watermark watermark) {
                    return true;
                }
            };
        }
    }
}
