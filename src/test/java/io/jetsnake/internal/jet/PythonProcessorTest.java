package io.jetsnake.internal.jet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.core.test.TestInbox;
import com.hazelcast.jet.core.test.TestOutbox;
import com.hazelcast.jet.core.test.TestProcessorContext;
import com.hazelcast.jet.core.test.TestProcessorSupplierContext;
import com.hazelcast.jet.impl.JetEvent;
import com.hazelcast.jet.impl.JobRepository;
import com.hazelcast.jet.impl.deployment.IMapOutputStream;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.impl.util.IOUtil;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the processor as Jet would, call by call, in front of a real worker. */
class PythonProcessorTest extends WithProject {
    private static final String BARRIER = "barrier";
    private static final String GATED = """
            import os, time
            def transform_list(items):
                print(len(items), file=open('$OUT/sizes', 'a'), flush=True)
                while not os.path.exists('$OUT/go'): time.sleep(0.01)
                return items
            """;

    private final TestInbox inbox = new TestInbox();
    private final List<Object> emitted = new ArrayList<>();
    private ProcessorSupplier supplier;
    private Processor processor;
    private TestOutbox outbox;
    private Random random = new Random(0);

    static IntStream seeds() {
        return IntStream.range(0, 18);
    }

    @AfterEach
    void close() throws Exception {
        processor.close();
        supplier.close(null);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyInterleavingOfItemsWatermarksBarriersCrashesAndAFullOutboxKeepsTheOrder(int seed) throws Exception {
        random = new Random(seed);
        var config = project.handler("""
                import os
                def transform_list(items):
                    for item in items:
                        if item.startswith('crash') and not os.path.exists(item):
                            open(item, 'w').close()
                            os._exit(1)
                    return [item.upper() for item in items]
                """);
        if (seed >= 12) {
            config.setWorkers(3, 3);
        }
        start(config.setMaxRetries(10).setMaxBatchSize(List.of(1, 7, 5000).get(seed % 3)), seed % 2 == 0 ? 1 : 300);
        List<Object> expected = new ArrayList<>();
        for (long time = 0; time < 400; time++) {
            int choice = random.nextInt(10);
            if (choice < 6) {
                for (int i = random.nextInt(choice == 0 ? 300 : 4); i >= 0; i--) {
                    String text = random.nextInt(4000) == 0
                            ? "crash" + expected.size()
                            : expected.size() + "x".repeat(random.nextInt(100) == 0 ? 300_000 : 3);
                    inbox.add(JetEvent.jetEvent(time, text));
                    expected.add(JetEvent.jetEvent(time, text.toUpperCase(Locale.ROOT)));
                }
                repeatUntil(() -> {
                    processor.process(0, inbox);
                    return inbox.isEmpty();
                });
            } else if (choice < 9) {
                Watermark watermark = new Watermark(time);
                repeatUntil(() -> processor.tryProcessWatermark(watermark));
                expected.add(watermark);
            } else {
                repeatUntil(processor::saveToSnapshot);
                outbox.drainQueueAndReset(0, emitted, false);
                emitted.add(BARRIER);
                expected.add(BARRIER);
            }
            repeatUntil(processor::tryProcess);
        }
        repeatUntil(processor::complete);
        outbox.drainQueueAndReset(0, emitted, false);
        assertThat(emitted.equals(expected))
                .as("output in the order of the input")
                .isTrue();
    }

    @Test
    void itemsMergeWhilePythonIsBusy() throws Exception {
        start(project.handler(GATED), 1000);
        for (String item : Jobs.numbers(9)) {
            inbox.add(item);
            repeatUntil(() -> {
                processor.process(0, inbox);
                return inbox.isEmpty();
            });
        }
        project.signal("go");
        repeatUntil(processor::complete);
        assertThat(project.evidence("sizes")).containsExactly("1", "8");
    }

    @Test
    void aBlockedHandlerOrAFullOutboxStopsTheIntakeByCountAndByBytes() throws Exception {
        start(project.handler(GATED), 1);
        assertThat(intake("x".repeat(100_000))).isBetween(2, 20);
        project.signal("go");
        assertThat(intake("x")).isLessThan(100_000);
    }

    @Test
    void afterAStallNoInputIsReadUntilAllIsEmittedSoThatAnIdleMessageCannotOvertake() throws Exception {
        start(project.handler(GATED), 10);
        inbox.add(JetEvent.jetEvent(1, "a"));
        repeatUntil(() -> {
            processor.process(0, inbox);
            return inbox.isEmpty();
        });
        Waiting.await().until(() -> !processor.tryProcess());
        project.signal("go");
        repeatUntil(processor::tryProcess);
        outbox.drainQueueAndReset(0, emitted, false);
        assertThat(emitted).containsExactly(JetEvent.jetEvent(1, "a"));
    }

    /** Counts how many have been bound. */
    public record Counted(int value) {
        static final AtomicInteger MADE = new AtomicInteger();

        public Counted {
            MADE.incrementAndGet();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void resultsAreBoundOnlyAsFastAsTheyLeave(boolean flat) throws Exception {
        var config = project.handler(
                "import time\ndef transform_list(items):\n    time.sleep(0.02)\n    return [%s for item in items]"
                        .formatted(flat ? "[{'value': 1}] * 3" : "{'value': 1}"));
        start(
                flat
                        ? PythonTransforms.flatMapUsingPythonBatch(config, Counted.class)
                        : PythonTransforms.mapUsingPythonBatch(config, Counted.class),
                100);
        Counted.MADE.set(0);
        inbox.addAll(Jobs.numbers(30_000));

        repeatUntil(() -> {
            int before = Counted.MADE.get();
            if (!inbox.isEmpty()) {
                processor.process(0, inbox);
            }
            boolean done = inbox.isEmpty() && processor.complete();
            assertThat(Counted.MADE.get() - before).as("bound in one call").isLessThan(1000);
            return done;
        });
        assertThat(Counted.MADE).hasValue(flat ? 90_000 : 30_000);
    }

    @Test
    void aWatermarkWaitsForAllOutputsOfALongResultAndAWorkerLostMidWayIsNotRetried() throws Exception {
        var config = project.handler("""
                import os
                print(os.getpid(), file=open('$OUT/pid', 'a'), flush=True)
                def transform_list(items): return [map(str, range(int(item))) for item in items]
                """);
        start(PythonTransforms.flatMapUsingPythonBatch(config.setMaxRetries(3), String.class), 1000);
        inbox.add("50000");
        repeatUntil(() -> {
            processor.process(0, inbox);
            return inbox.isEmpty();
        });
        repeatUntil(() -> processor.tryProcessWatermark(new Watermark(1)));
        repeatUntil(processor::saveToSnapshot);
        outbox.drainQueueAndReset(0, emitted, false);
        assertThat(emitted.indexOf(new Watermark(1))).isEqualTo(50_000);

        inbox.add("3000000");
        processor.process(0, inbox);
        repeatUntil(() -> !processor.tryProcess());
        Waiting.kill(project.evidence("pid").get(0));
        assertThatThrownBy(() -> repeatUntil(processor::complete)).hasMessageContaining("outputs are emitted already");
    }

    /** Offers items without ever emptying the outbox, and returns how many were taken. */
    private int intake(String item) {
        int[] offered = {0};
        int[] callsWithoutIntake = {0};
        inbox.clear();
        Waiting.await().until(() -> {
            while (inbox.size() < 5000) {
                inbox.add(item);
                offered[0]++;
            }
            outbox.reset();
            processor.process(0, inbox);
            callsWithoutIntake[0] = inbox.size() < 5000 ? 0 : callsWithoutIntake[0] + 1;
            return !project.evidence("sizes").isEmpty() && callsWithoutIntake[0] > 30;
        });
        return offered[0] - inbox.size();
    }

    private void repeatUntil(BooleanSupplier call) {
        boolean done;
        do {
            outbox.reset();
            done = call.getAsBoolean();
            if (random.nextBoolean()) {
                outbox.drainQueueAndReset(0, emitted, false);
            }
            assertThat(Thread.interrupted()).as("timed out").isFalse();
        } while (!done);
    }

    private void start(PythonServiceConfig config, int outboxCapacity) throws Exception {
        start(PythonTransforms.mapUsingPythonBatch(config), outboxCapacity);
    }

    @SuppressWarnings("removal") // No other public method makes a DAG.
    private <R> void start(FunctionEx<BatchStage<String>, BatchStage<R>> stage, int outboxCapacity) throws Exception {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items("unused"))
                .apply(stage)
                .setName("python")
                .writeTo(Sinks.noop());
        long jobId = new Random().nextLong();
        for (var file : ((PipelineImpl) pipeline).attachedFiles().entrySet()) {
            try (InputStream in = new FileInputStream(file.getValue());
                    OutputStream out = new IMapOutputStream(
                            Jobs.member().getMap(JobRepository.jobResourcesMapName(jobId)),
                            JobRepository.fileKeyName(file.getKey()))) {
                IOUtil.packStreamIntoZip(in, out, "project");
            }
        }
        var address = Jobs.member().getCluster().getLocalMember().getAddress();
        supplier = pipeline.toDag()
                .getVertex("python")
                .getMetaSupplier()
                .get(List.of(address))
                .apply(address);
        TestProcessorSupplierContext context = new TestProcessorSupplierContext();
        context.setHazelcastInstance(Jobs.member()).setJobId(jobId);
        supplier.init(context);
        processor = supplier.get(1).iterator().next();
        outbox = new TestOutbox(outboxCapacity);
        processor.init(outbox, new TestProcessorContext());
    }
}
