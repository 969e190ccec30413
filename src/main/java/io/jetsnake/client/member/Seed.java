package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;

/** Emits one item in each execution, which sets a source in Python going. */
public final class Seed extends AbstractProcessor {
    private final boolean endless;
    private boolean isDue;

    private Seed(boolean endless) {
        this.endless = endless;
    }

    public static BatchStage<Object> batch(Pipeline pipeline) {
        return pipeline.readFrom(Sources.batchFromProcessor("seed", ProcessorMetaSupplier.of(1, new Factory(false))));
    }

    /** In an ordered pipeline, no later stage has more processors than this one. */
    public static StreamStage<Object> stream(Pipeline pipeline, int parallelism) {
        return pipeline.readFrom(Sources.streamFromProcessor("seed", ProcessorMetaSupplier.of(1, new Factory(true))))
                .withoutTimestamps()
                .setLocalParallelism(parallelism);
    }

    @Override
    protected void init(Context context) {
        isDue = context.globalProcessorIndex() == 0;
    }

    @Override
    public boolean complete() {
        isDue = isDue && !tryEmit(0L);
        return !isDue && !endless;
    }

    @Override
    public boolean saveToSnapshot() {
        return !isDue || complete() || !isDue;
    }

    private record Factory(boolean endless) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new Seed(endless);
        }
    }
}
