package io.jetsnake.internal.runtime;

import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.Dispatcher;
import io.jetsnake.internal.worker.WorkerSlot;
import io.jetsnake.support.Pools;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No Hazelcast instance is involved. */
class WorkerPoolTest extends WithProject {
    @Test
    void aPoolDeploysForksCallsBackReplacesAWorkerAndLeavesNothing() throws Exception {
        project.file("cleanup.sh", "echo done > $OUT/cleaned").file("handler.py", """
                import jetsnake, os
                def transform_list(items):
                    print(os.getpid(), file=open('$OUT/pids', 'a'))
                    if '500' in items and not os.path.exists('crashed'):
                        open('crashed', 'w').close()
                        os.abort()
                    here = jetsnake.context()
                    suffix = here.lookup('suffixes', [1])[0]
                    return [f'{here.stage_name} {here.worker_index} {item}{suffix}' for item in items]
                """);
        StageSettings settings = Pools.settings(
                project,
                StageSettings.DEFAULTS.with(Setting.FORK_AFTER_IMPORT, true).with(Setting.MAX_RETRIES, 1));
        Path work = temporary.resolve("work");
        WorkerPool pool = Pools.start(settings, 2, work);
        try {
            for (int index = 0; index < 2; index++) {
                String prefix = "alone " + index + " ";
                assertThat(through(pool.slots().get(index), numbers(1000)))
                        .isEqualTo(numbers(1000).stream()
                                .map(item -> prefix + item + "!")
                                .toList());
            }
        } finally {
            pool.close(true);
        }

        assertThat(Set.copyOf(project.evidence("pids"))).hasSize(3).noneMatch(Waiting::isRunning);
        assertThat(project.evidence("cleaned")).containsExactly("done");
        try (Stream<Path> left = Files.walk(work)) {
            assertThat(left).noneMatch(path -> path.endsWith("handler.py"));
        }
    }

    private static List<Object> through(WorkerSlot slot, List<String> items) {
        Dispatcher dispatcher = new Dispatcher(slot, item -> item, new Meter(new MetricRegistry()));
        Deque<String> unsent = new ArrayDeque<>(items);
        List<Object> results = new ArrayList<>();
        Waiting.await().until(() -> {
            while (!unsent.isEmpty() && dispatcher.offer(unsent.peek())) {
                unsent.remove();
            }
            dispatcher.send(true);
            for (Answer answer; (answer = dispatcher.poll()) != null; ) {
                results.addAll(answer.results());
            }
            return results.size() == items.size() && dispatcher.finish();
        });
        return results;
    }
}
