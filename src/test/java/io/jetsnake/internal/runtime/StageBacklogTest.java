package io.jetsnake.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Pools;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Drives processors' channels by hand, in front of real workers. */
class StageBacklogTest extends WithProject {
    private Workers pool;

    @AfterEach
    void close() {
        pool.close(false);
    }

    @Test
    void resultsThatOvertakeAWorkerThatHangsAreBounded() throws IOException {
        project.each("__import__('time').sleep(3600 if item == '0' else 0) or item");
        WorkerChannel channel = start(
                        StageSettings.DEFAULTS
                                .with(Setting.WORKERS, new Range(2, 2))
                                .with(Setting.MAX_BATCH_SIZE, 100),
                        1)
                .get(0);
        int[] taken = {0};
        int[] refusals = {0};
        Waiting.await().until(() -> {
            refusals[0]++;
            for (channel.send(false); channel.offer(Integer.toString(taken[0])); taken[0]++) {
                refusals[0] = 0;
            }
            assertThat(channel.poll()).isNull();
            return refusals[0] > 20 && pool.registry().values().get(Meter.ITEMS) > 1000;
        });
        assertThat(taken[0]).isLessThan(10_000);
    }

    /** As when the next stage has the first processor's barrier, and reads no more from it until it has the second's. */
    @Test
    void aBlockedProcessorHoldsItsWorkerBackButNotFromAnotherThatNeedsIt() throws IOException {
        project.handler("""
                def transform_list(items):
                    print(1, file=open('$OUT/called', 'a'), flush=True)
                    return [[str(n).ljust(1 << 20) for n in range(int(item))] for item in items]
                """);
        List<WorkerChannel> channels = start(
                StageSettings.DEFAULTS
                        .with(Setting.WORKERS, new Range(1, 1))
                        .with(Setting.CARDINALITY, Setting.Cardinality.MANY),
                2);
        send(channels.get(0), "60");
        project.awaitEvidence("called", 1);
        Waiting.await()
                .during(Duration.ofMillis(1500))
                .until(() -> pool.registry().values().get(Meter.ITEMS) == 0);

        send(channels.get(1), "1");
        assertThat(outputs(channels.get(1), 1)).containsExactly("0");
        assertThat(outputs(channels.get(0), 60)).isEqualTo(Jobs.numbers(60));
    }

    private List<WorkerChannel> start(StageSettings given, int processors) throws IOException {
        StageSettings settings = Pools.settings(project, given);
        pool = Workers.of(
                Pools.start(settings, settings.get(Setting.WORKERS).max(), temporary.resolve("work")),
                processors,
                item -> item,
                null);
        return IntStream.range(0, processors)
                .mapToObj(index -> pool.channel(index, null))
                .toList();
    }

    private static void send(WorkerChannel channel, String item) {
        Waiting.await().until(() -> channel.offer(item) || (channel.send(true) && channel.offer(item)));
        channel.send(true);
    }

    private static List<String> outputs(WorkerChannel channel, int count) {
        List<String> outputs = new ArrayList<>();
        Waiting.await().until(() -> {
            for (Answer answer; (answer = channel.poll()) != null; ) {
                answer.results()
                        .forEach(some -> ((List<?>) some)
                                .forEach(output -> outputs.add(output.toString().strip())));
            }
            return outputs.size() >= count;
        });
        return outputs;
    }
}
