package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.SourceBuilder;
import java.util.function.Function;

/** Runs a stage between a source and a sink from Jet's builders, as an ordinary pipeline has them. */
abstract class Harness {
    /** The job runs in this JVM, one at a time, so its processors find their harness here. */
    private static volatile Harness current;

    /** The most that {@code SourceBuilder} advises for one call. */
    private static final int FILL = 1000;

    private final long count;
    private long sent;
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
        @SuppressWarnings("unchecked")
        BatchSource<T> source = (BatchSource<T>) SourceBuilder.batch("source", context -> current)
                .fillBufferFn(Harness::fill)
                .build();
        stage.apply(pipeline.readFrom(source))
                .writeTo(SinkBuilder.sinkBuilder("sink", context -> new Tally())
                        .receiveFn((tally, result) -> tally.harness.receive(tally.index++, result))
                        .flushFn(tally -> tally.harness.received = tally.index)
                        .build());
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

    private void fill(SourceBuilder.SourceBuffer<Object> buffer) {
        for (int room = FILL; room > 0 && sent < count; room--, sent++) {
            Object item = input(sent);
            if (item == null) {
                return;
            }
            buffer.add(item);
        }
        if (sent == count) {
            buffer.close();
        }
    }

    /** The sink's own count, which it shares only at a flush. */
    private static final class Tally {
        private final Harness harness = current;
        private long index;
    }
}
