package io.jetsnake.client.member;

import com.hazelcast.function.PredicateEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.pipeline.GeneralStage;
import io.jetsnake.internal.dag.DagHook;
import io.jetsnake.internal.jet.Timestamps;
import java.util.Map;
import java.util.Objects;

/** A Python stage's bad and late items come among its outputs, as maps of their sink's number and a parcel. */
public final class Sides {
    private Sides() {}

    public static GeneralStage<Object> without(GeneralStage<Object> stage, int parallelism) {
        return DagHook.mark(
                stage.filter(new IsMain()).setName("good").setLocalParallelism(parallelism), DagHook.Role.PASSES_KEYS);
    }

    /** The parcels for one sink, without timestamps. In a streaming job they are a stream, wherever they come from. */
    public static GeneralStage<Object> only(GeneralStage<Object> stage, long side, int parallelism, boolean asStream) {
        GeneralStage<Object> parcels = DagHook.mark(
                stage.customTransform("aside", new Factory(side)).setLocalParallelism(parallelism),
                DagHook.Role.DROPS_KEYS);
        return asStream ? Timestamps.asStream(parcels, false) : parcels;
    }

    private record IsMain() implements PredicateEx<Object> {
        @Override
        public boolean testEx(Object output) {
            return !(Timestamps.unwrapped(output) instanceof Map);
        }
    }

    private record Factory(long side) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new AbstractProcessor() {
                @Override
                protected boolean tryProcess(int ordinal, Object item) {
                    return !(Timestamps.unwrapped(item) instanceof Map<?, ?> letter)
                            || !Objects.equals(letter.get("side"), side)
                            || tryEmit(letter.get("item"));
                }

                @Override
                public boolean tryProcessWatermark(Watermark watermark) {
                    return true;
                }
            };
        }
    }
}
