package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.function.ComparatorEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.StreamSourceStage;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.WindowDefinition;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Stored;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each item is "key time". */
class StatefulStreamTest extends WithProject {
    private static final String SESSIONS = """
            import jetsnake

            @jetsnake.per_item
            def transform_list(item, state):
                state.value = (state.value or 0) + 1
                state.set_timer(state.timestamp + 1000, "gap")
                return []

            def on_timer(timer, state):
                yield f"{state.key} {state.value}"
                state.clear()
            """;

    private static final String COUNT = """
            import jetsnake

            @jetsnake.per_item
            def transform_list(item, state):
                state.value = (state.value or 0) + 1
                return [f"{state.key} {state.value}"]
            """;

    private final List<String> input = Jobs.newList();
    private final List<String> results = Jobs.newList();
    private final Pipeline pipeline = Pipeline.create();
    private Job job;

    @AfterEach
    void cancel() {
        if (job != null && !job.getStatus().isTerminal()) {
            Jobs.cancel(job);
        }
    }

    @Test
    void timersOutliveASuspensionAndTheirOutputsAreInTimeForWindows() {
        stateful(timestamped(), project.handler(SESSIONS))
                .window(WindowDefinition.tumbling(1000))
                .aggregate(AggregateOperations.sorting(ComparatorEx.<String>naturalOrder()))
                .map(window -> window.start() + " " + window.result())
                .writeTo(Jobs.into(results));
        start();
        input.addAll(List.of("a 0", "b 100", "a 500", "c 1200", "c 2000"));
        awaitResults("1000 [a 2, b 1]");

        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        input.addAll(List.of("c 2500", "a 2600", "z 9000"));
        job.resume();

        awaitResults("1000 [a 2, b 1]", "3000 [a 1, c 3]");
        awaitMetrics(Map.of("pythonStateKeys", 1L, "pythonTimers", 1L, "pythonLateItems", 0L, "pythonItems", 3L));
        assertThat(metric("pythonStateBytes")).isBetween(20L, 200L);
    }

    @Test
    @Tag("slow")
    void aProcessingTimerFiresOnAQuietStreamAndAKeyExpires() {
        stateful(
                        source().withoutTimestamps(),
                        project.handler(COUNT.replace(
                                                "    return", "    state.set_processing_timer(seconds=0.2)\n    return")
                                        + """
                def on_timer(timer, state):
                    return [f"quiet {state.value} {state.timestamp}"]
                """)
                                .setStateTimeToLive(Duration.ofMillis(50)))
                .writeTo(Jobs.into(results));
        start();

        input.add("a 0");
        awaitResults("a 1", "quiet 1 None");
        awaitMetrics(Map.of("pythonStateKeys", 0L, "pythonStateBytes", 0L, "pythonItems", 1L));
        input.add("a 0");

        awaitResults("a 1", "quiet 1 None", "a 1", "quiet 1 None");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void lateItemsAreCountedAndKeysExpireInEventTime(boolean drop) {
        stateful(timestamped(), project.handler(COUNT).setDropLateItems(drop).setStateTimeToLive(Duration.ofSeconds(5)))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(results));
        start();

        input.addAll(List.of("a 0", "b 3000", "late 10", "a 6000", "b 7000"));

        awaitResults(Stream.of("a 1", "b 1", "late 1", "a 1", "b 2")
                .filter(result -> !drop || !result.startsWith("late"))
                .toArray(String[]::new));
        awaitMetrics(Map.of("pythonLateItems", 1L));
    }

    @Test
    void quickTimersDoNotShrinkTheBatchesOfAHandlerWithAFixedCost() {
        stateful(timestamped(), project.handler("""
                import time

                def transform_list(items, states):
                    time.sleep(0.02)
                    for state in states:
                        state.set_processing_timer(seconds=0)
                    return [[str(len(items))] for _ in items]

                def on_timer(timer, state):
                    pass
                """)).setLocalParallelism(1).writeTo(Jobs.into(results));
        Jobs.numbers(5000).forEach(key -> input.add(key + " 0"));
        start();

        Waiting.await().until(() -> results.size() == 5000);
        assertThat(results.stream().mapToInt(Integer::parseInt).max().orElseThrow())
                .isGreaterThan(50);
    }

    @Test
    @Tag("slow")
    void aTimerOnTheClockComesBetweenItemsThatWaitInOneBatch() {
        stateful(source().withoutTimestamps(), project.handler("""
                import jetsnake, os, time

                @jetsnake.per_item
                def transform_list(item, state):
                    while item == "gate" and not os.path.exists("$OUT/go"):
                        time.sleep(0.01)
                    if item.startswith("a"):
                        state.set_processing_timer(seconds=0.001, name="gap")
                    return [item]

                def on_timer(timer, state):
                    return ["gap"]
                """))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(results));
        input.addAll(Collections.nCopies(200, "warm"));
        start();
        Waiting.await().until(() -> results.size() == 200);
        results.clear();

        for (String item : List.of("gate", "a 1", "a 2")) {
            input.add(item);
            Waiting.await().during(Duration.ofSeconds(1)).until(results::isEmpty);
        }
        project.signal("go");

        awaitResults("gate", "a 1", "gap", "a 2", "gap");
    }

    @Test
    void anItemPastItsKeysTimeToLiveFindsNoStateThoughTheWatermarkLags() {
        stateful(timestamped(), project.handler(COUNT).setStateTimeToLive(Duration.ofMillis(100)))
                .writeTo(Jobs.into(results));
        start();

        input.addAll(List.of("a 0", "a 100", "a 201", "a 150", "a 600"));

        awaitResults("a 1", "a 2", "a 1", "a 2", "a 1");
    }

    @Test
    void aTimerInEventTimeNeedsTimestamps() {
        stateful(source().withoutTimestamps(), project.handler(SESSIONS.replace("state.timestamp + ", "")))
                .writeTo(Sinks.noop());
        input.add("a 0");
        start();

        assertThat(Jobs.failure(job)).contains("the stream has no timestamps");
    }

    @Test
    void laterCodeMigratesTheStateOrFailsWithTheKeyAndKeepsIt() {
        // A local project is read anew by each execution.
        project.handler(COUNT);
        PythonServiceConfig config =
                new PythonServiceConfig().setBaseDir("local:" + project.root()).setHandlerModule("handler");
        stateful(timestamped(), config).writeTo(Jobs.into(results));
        start(new JobConfig().setSuspendOnFailure(true));
        input.addAll(List.of("a 0", "a 1"));
        awaitResults("a 1", "a 2");
        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);

        project.handler(COUNT + "STATE_VERSION = 1");
        input.add("a 2");
        job.resume();
        Waiting.await().ignoreExceptions().until(() -> job.getSuspensionCause().dueToError());
        assertThat(job.getSuspensionCause().errorCause())
                .contains("the state of the key 'a' has version 0", "Define migrate");
        project.handler(COUNT + "STATE_VERSION = 1\ndef migrate(value, version): return 100 * value");
        job.resume();
        awaitResults("a 1", "a 2", "a 201");
        job.restart();
        Waiting.await().until(() -> job.getStatus() == JobStatus.RUNNING);
        input.add("a 3");

        awaitResults("a 1", "a 2", "a 201", "a 202");
    }

    @Test
    void aStoredStageNamesOneClassOfOurs() throws IOException {
        stateful(timestamped(), project.handler(COUNT)).writeTo(Sinks.noop());

        assertThat(Stored.ourNamesIn(pipeline))
                .filteredOn(name -> !name.contains("support") && !name.contains("Hook")) // That ends with the planning.
                .containsExactly("io.jetsnake.StoredStage");
    }

    private StreamSourceStage<String> source() {
        return pipeline.readFrom(Jobs.from(input));
    }

    private StreamStage<String> timestamped() {
        return source().withTimestamps(item -> Long.parseLong(item.split(" ")[1]), 0);
    }

    private static StreamStage<String> stateful(StreamStage<String> stage, PythonServiceConfig config) {
        return stage.apply(PythonTransforms.<String, String>flatMapStatefulUsingPython(
                        item -> item.split(" ")[0], config, String.class))
                .setLocalParallelism(2);
    }

    private void start() {
        start(new JobConfig());
    }

    private void start(JobConfig config) {
        job = Jobs.member().getJet().newJob(pipeline, config.setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
    }

    private void awaitResults(String... expected) {
        Waiting.await().untilAsserted(() -> assertThat(new ArrayList<>(results)).containsExactly(expected));
    }

    private void awaitMetrics(Map<String, Long> expected) {
        Waiting.await()
                .untilAsserted(() -> expected.forEach(
                        (name, value) -> assertThat(metric(name)).as(name).isEqualTo(value)));
    }

    private long metric(String name) {
        List<Measurement> found = job.getMetrics().get(name);
        return found.isEmpty()
                ? -1
                : found.stream().mapToLong(Measurement::value).sum();
    }
}
