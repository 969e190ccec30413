package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import java.util.function.Function;

/** Runs a stage between a source and a sink that are cooperative and do next to nothing. */
abstract class Harness {
    /** The job runs in this JVM, one at a time, so its processors find their harness here. */
    private static volatile Harness current;

    private final long count;
    private volatile long received;

    Harness(long count) {
        this.count = count;
    }

    /** The input with this index, or null if it is not due yet. */
    abstract Object input(long index);

    /** Throws if the result is wrong. */
    abstract void receive(long index, Object result);

    final <T> void run(HazelcastInstance member, Function<BatchStage<T>, BatchStage<?>> stage) {
        start(member, stage).join();
        if (received != count) {
            throw new AssertionError(received + " results for " + count + " inputs");
        }
    }

    final <T> Job start(HazelcastInstance member, Function<BatchStage<T>, BatchStage<?>> stage) {
        current = this;
        Pipeline pipeline = Pipeline.create();
        stage.apply(pipeline.readFrom(Sources.batchFromProcessor("source", ProcessorMetaSupplier.of(1, Source::new))))
                .writeTo(Sinks.fromProcessor("sink", ProcessorMetaSupplier.of(1, Sink::new)));
        return member.getJet().newJob(pipeline, jobConfig());
    }

    JobConfig jobConfig() {
        return new JobConfig();
    }

    final long received() {
        return received;
    }

    static void check(Object expected, Object result) {
        if (!expected.equals(result)) {
            throw new AssertionError("Expected " + expected + " but got " + result);
        }
    }

    private static final class Source extends AbstractProcessor {
        private final Harness harness = current;
        private long sent;
        private Object pending;

        @Override
        public boolean complete() {
            for (; sent < harness.count; sent++) {
                pending = pending == null ? harness.input(sent) : pending;
                if (pending == null || !tryEmit(pending)) {
                    return false;
                }
                pending = null;
            }
            return true;
        }
    }

    private static final class Sink extends AbstractProcessor {
        private final Harness harness = current;

        @Override
        public void process(int ordinal, Inbox inbox) {
            long index = harness.received;
            for (Object result; (result = inbox.poll()) != null; ) {
                harness.receive(index++, result);
            }
            harness.received = index;
        }
    }
}
