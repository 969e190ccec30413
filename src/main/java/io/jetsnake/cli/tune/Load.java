package io.jetsnake.cli.tune;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.internal.hazelcast.OutboxQueues;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Feeds the user's records round and round through a {@link WorkerLoad} for each worker, until it is told to stop. */
final class Load {
    /** Of a queue between two of Jet's processors. */
    static final int QUEUE_SIZE = 1024;

    /** The job runs in this JVM, one at a time, so its processors find their load here. */
    private static volatile @Nullable Load current;

    private final List<Object> records;
    private final List<WorkerLoad> workers;
    private volatile boolean stopped;

    Load(List<Object> records, Candidate setting) {
        this.records = records;
        this.workers =
                Stream.generate(WorkerLoad::new).limit(setting.parallelism()).toList();
    }

    Pipeline pipeline(FunctionEx<BatchStage<Object>, ? extends BatchStage<?>> python) {
        current = this;
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        python.apply(pipeline.readFrom(Sources.batchFromProcessor("records", ProcessorMetaSupplier.of(Source::new)))
                        .setLocalParallelism(workers.size()))
                .setName("python")
                .setLocalParallelism(workers.size())
                .customTransform("count", Counter::new)
                .setLocalParallelism(workers.size())
                .writeTo(Sinks.noop());
        return pipeline;
    }

    List<WorkerLoad> workers() {
        return workers;
    }

    void stop() {
        stopped = true;
    }

    private abstract static class LoadProcessor extends AbstractProcessor {
        final Load load = requireNonNull(current);
        int index;

        @Override
        protected void init(Context context) {
            index = context.localProcessorIndex();
        }
    }

    private static final class Source extends LoadProcessor {
        private long due;
        private int next;
        private @Nullable IntSupplier queued;

        @Override
        public boolean complete() {
            if (due == 0 && load.stopped) {
                return true;
            }
            if (queued == null) {
                queued = OutboxQueues.queuedItems(getOutbox());
                next = index * load.records.size() / load.workers.size();
            }
            for (due = due > 0 ? due : load.workers.get(index).takeDue(queued.getAsInt());
                    due > 0 && tryEmit(load.records.get(next));
                    due--) {
                next = next + 1 == load.records.size() ? 0 : next + 1;
            }
            return false;
        }
    }

    private static final class Counter extends LoadProcessor {
        @Override
        public void process(int ordinal, Inbox inbox) {
            load.workers.get(index).arrived(inbox.size());
            inbox.clear();
        }
    }
}
