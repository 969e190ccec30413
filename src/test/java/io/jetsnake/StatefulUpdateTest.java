package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.LiveStage;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each handler answers an item with how many its key has had, so every result shows whether the state is right. */
class StatefulUpdateTest extends WithProject {
    private static final int KEYS = 5000;
    private static final String COUNTS = """
            import jetsnake
            @jetsnake.per_item
            def transform_list(item, state):
                state.value = (state.value or 0) + 1
                return f'{item} {state.value} old'
            """;
    private static final String DICTS = """
            import jetsnake
            STATE_VERSION = 1
            @jetsnake.per_item
            def transform_list(item, state):
                state.value = {'count': (state.value or {'count': 0})['count'] + 1}
                return f'{item} {state.value["count"]} new'
            """;
    private static final String MIGRATE = "def migrate(value, version):\n    return {'count': value}\n";

    @Test
    void stateCarriesOverThroughMigrateAndThroughASuspension() {
        try (var live = start(false)) {
            live.send(KEYS + 10);
            live.underLoad(live.stage.update(project.handler(DICTS + MIGRATE), List.of("3", "3")));
            assertThat(live.answer()).endsWith("new");
            assertThatThrownBy(live.stage.rollback()::join).hasMessageContaining("its STATE_VERSION is 0");

            live.suspend();
            assertThatThrownBy(live.stage.rollback()::join).hasMessageContaining("its STATE_VERSION is 0");
            live.job.resume();
            assertThat(live.send(KEYS)).allMatch(result -> result.toString().endsWith("new"));
            assertCountsAreRight(live);
        }
    }

    @Test
    void aVersionThatCannotLoadSomeKeysStateIsRefused() {
        try (var live = start(false)) {
            live.send(KEYS + 1);
            assertThatThrownBy(live.stage.update(project.handler(DICTS))::join).hasMessageContaining("Define migrate");
            assertThatThrownBy(live.stage.update(project.handler(
                            DICTS + "def migrate(value, version):\n    return {'count': 1 // (value - 2)}"))::join)
                    .hasMessageContainingAll("the key 0", "migrate failed");
            assertThatThrownBy(live.stage.canary(project.handler(COUNTS), 0.5)::join)
                    .hasMessageContaining("neither a canary nor a shadow");
            assertThatThrownBy(live.stage.setWorkers(1, 2)::join).hasMessageContaining("cannot be resized");
            assertThat(live.send(KEYS)).allMatch(result -> result.toString().endsWith("old"));
            assertCountsAreRight(live);
        }
    }

    @ParameterizedTest(name = "dead letters: {0}")
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void aVersionThatFailsOnItsFirstItemsChangesNoState(boolean tries) {
        try (var live = start(tries)) {
            live.send(KEYS);
            assertThatThrownBy(() -> live.underLoad(
                            live.stage.update(project.handler(DICTS.replace("return f", "return 0.5 or f") + MIGRATE))))
                    .hasMessageContaining("is no String");
            assertThatThrownBy(() -> live.underLoad(live.stage.update(project.handler(
                            DICTS.replace("return f", "return __import__('os').abort() or f") + MIGRATE))))
                    .hasMessageContaining("SIGABRT");
            live.send(KEYS);
            assertThat(live.texts()).allMatch(text -> text.endsWith("old"));
            assertCountsAreRight(live);
        }
    }

    @Test
    void aVersionWhoseFirstCallHangsChangesNoState() {
        try (var live = start(false)) {
            var hanging = project.handler(COUNTS.replace("return f", "return __import__('time').sleep(3600) or f"))
                    .setSlowCallWarning(Duration.ofSeconds(2));
            assertThatThrownBy(() -> live.underLoad(live.stage.update(hanging)))
                    .hasMessageContaining("has not answered its first items");
            live.send(KEYS);
            assertCountsAreRight(live);
        }
    }

    @Test
    void aVersionWhoseWorkerWasReplacedIsClosedInOrder() {
        var config = project.handler("""
        import os
        class transform_list:
            def __call__(self, items, states):
                if not os.path.exists('$OUT/crashed'):
                    open('$OUT/crashed', 'w')
                    os.abort()
                return [f'{item} old' for item in items]
            def close(self):
                print('closed', file=open('$OUT/closed', 'a'), flush=True)
        """);
        try (var live = new LiveStage(PythonTransforms.mapStatefulUsingPython(
                item -> 0, config.setUpdatable(true).setMaxRetries(1), String.class))) {
            live.answer();
            live.stage.update(project.handler(COUNTS)).join();
            assertThat(live.send(10)).hasSize(10);
            assertThat(project.awaitEvidence("closed", 1)).contains("closed");
            assertThat(live.send(10)).hasSize(10);
        }
    }

    @Test
    @Tag("slow")
    void theOldWorkersDeathDuringProbationLosesNoChangeOfTheNew() {
        var config = project.handler(COUNTS + "import os\nprint(os.getpid(), file=open('$OUT/pid', 'a'), flush=True)");
        try (var live = new LiveStage(PythonTransforms.mapStatefulUsingPython(
                item -> 0, config.setUpdatable(true).setMaxBatchSize(5), String.class))) {
            live.answer();
            live.stage
                    .update(project.handler(
                            "import time\n" + COUNTS.replace("    return", "    time.sleep(0.002)\n    return")))
                    .join();
            ProcessHandle.of(Long.parseLong(project.evidence("pid").get(0))).ifPresent(ProcessHandle::destroyForcibly);
            live.send(1500);
            assertThat(live.texts())
                    .map(text -> text.split(" "))
                    .allMatch(parts -> Integer.parseInt(parts[1]) == Integer.parseInt(parts[0]) + 1);
        }
    }

    @Test
    void timersThatTheOldVersionSetFireInTheNew() {
        String timed = """
                import jetsnake
                @jetsnake.per_item
                def transform_list(item, state):
                    state.set_timer(10_000)
                    return f'set by {jetsnake.context().version}'
                """;
        String firing =
                "def on_timer(timer, state):\n    return [f'{state.key} fired in {jetsnake.context().version}']\n";
        List<Long> times = new CopyOnWriteArrayList<>(List.of(1L));
        List<String> results = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Jobs.from(times))
                .withTimestamps(time -> time, 0)
                .apply(PythonTransforms.<Long, String>mapStatefulUsingPython(
                        time -> time,
                        project.handler(timed + firing).setUpdatable(true).setVersion("v1"),
                        String.class))
                .setName("score")
                .writeTo(Jobs.into(results));
        Job job = PythonJobs.newJob(Jobs.member(), pipeline);
        RunningStage stage = RunningStage.of(Jobs.member(), job, "score");
        Waiting.await().until(() -> results.contains("set by v1"));

        assertThatThrownBy(stage.update(project.handler(COUNTS))::join).hasMessageContaining("no on_timer");
        stage.update(project.handler(timed + firing).setVersion("v2")).join();
        times.add(20_000L);
        Waiting.await().until(() -> results.contains("1 fired in v2"));
        Jobs.cancel(job);
    }

    private LiveStage start(boolean tries) {
        var config = project.handler(COUNTS).setUpdatable(true);
        FunctionEx<String, Integer> key = item -> Integer.parseInt(item) % KEYS;
        return new LiveStage(
                tries
                        ? PythonTransforms.tryMapStatefulUsingPython(key, config, String.class)
                        : PythonTransforms.mapStatefulUsingPython(key, config, String.class));
    }

    private static void assertCountsAreRight(LiveStage live) {
        assertThat(live.texts())
                .map(text -> text.split(" "))
                .allMatch(parts -> Integer.parseInt(parts[1]) == Integer.parseInt(parts[0]) / KEYS + 1);
    }
}
