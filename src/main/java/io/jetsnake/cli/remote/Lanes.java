package io.jetsnake.cli.remote;

import static java.util.Objects.requireNonNull;

import com.hazelcast.collection.IQueue;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The job's side of {@code jetsnake run}. Each Python worker gets a lane: a queue in, a queue out, and processors between
 * them that never mix with another lane's. So a lane's results come in the order of its input.
 */
public record Lanes(Lease lease, int perMember, int count) implements Serializable {
    public <T> Pipeline pipeline(FunctionEx<BatchStage<T>, ? extends BatchStage<?>> python) {
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        BatchStage<T> input = pipeline.readFrom(
                        Sources.<T>batchFromProcessor("input", ProcessorMetaSupplier.of(() -> new Entrance(this))))
                .setLocalParallelism(perMember);
        // The edge to a real sink would mix the lanes.
        python.apply(input)
                .setName("python")
                .setLocalParallelism(perMember)
                .customTransform("output", () -> new Exit(this))
                .setLocalParallelism(perMember)
                .writeTo(Sinks.noop());
        return pipeline;
    }

    /** Chunks of records. An empty chunk is the end. */
    public IQueue<List<Object>> in(HazelcastInstance hazelcast, int lane) {
        return lease.queue(hazelcast, "in." + lane);
    }

    public IQueue<List<Object>> out(HazelcastInstance hazelcast, int lane) {
        return lease.queue(hazelcast, "out." + lane);
    }

    private static final class Entrance extends AbstractProcessor {
        private final Lanes lanes;
        private @Nullable IQueue<List<Object>> queue;
        private @Nullable HazelcastInstance member;
        private Traverser<Object> chunk = Traversers.empty();

        Entrance(Lanes lanes) {
            this.lanes = lanes;
        }

        @Override
        public boolean isCooperative() {
            return false;
        }

        @Override
        protected void init(Context context) {
            if (context.totalParallelism() != lanes.count) {
                throw new JetException("a member joined or left as the job started. Run it again");
            }
            member = context.hazelcastInstance();
            queue = lanes.in(member, context.globalProcessorIndex());
        }

        @Override
        public boolean complete() {
            if (!emitFromTraverser(chunk)) {
                return false;
            }
            List<Object> next = lanes.lease.poll(requireNonNull(member), requireNonNull(queue));
            if (next == null) {
                return false;
            }
            chunk = Traversers.traverseIterable(next);
            emitFromTraverser(chunk);
            return next.isEmpty();
        }
    }

    private static final class Exit extends AbstractProcessor {
        private final Lanes lanes;
        private @Nullable IQueue<List<Object>> queue;

        Exit(Lanes lanes) {
            this.lanes = lanes;
        }

        @Override
        public boolean isCooperative() {
            return false;
        }

        @Override
        protected void init(Context context) {
            queue = lanes.out(context.hazelcastInstance(), context.globalProcessorIndex());
        }

        @Override
        public void process(int ordinal, Inbox inbox) {
            List<Object> results = new ArrayList<>(inbox.size());
            // The command still has the inputs, so they need not travel back.
            inbox.drain(item -> results.add(Surrogates.outcomeOf(item)));
            requireNonNull(queue).add(results);
        }
    }
}
