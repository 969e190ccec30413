package io.jetsnake;

import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.Job;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store that a handler needs is down for three calls, whenever it is asked for item 40. */
class OutageTest extends WithProject {
    private static final String STORE = """
            import asyncio, jetsnake, time
            from jetsnake import Fatal, Retry, per_item
            refused = []
            def fetch(item):
                if item == '40' and len(refused) < 3:
                    refused.append(item)
                    print(time.monotonic(), file=open('$OUT/refused', 'a'), flush=True)
                    raise %s
                print(item, file=open('$OUT/fetched', 'a'), flush=True)
                return item
            def caught(item):
                try: return fetch(item)
                except Exception as error: return error
            """;
    private static final String BATCH =
            "def transform_list(items):\n    items[:] = [item + '!' for item in items]\n    return [fetch(item[:-1]) for item in items]";
    private static final String IN_PLACE = "def transform_list(items):\n    return list(map(caught, items))";
    private static final String EACH = "transform_list = per_item(fetch)";
    private static final String ASYNC =
            "@per_item(concurrency=4)\nasync def transform_list(item):\n    await asyncio.sleep(0)\n    return fetch(item)";

    @ParameterizedTest
    @ValueSource(strings = {BATCH, IN_PLACE, EACH, ASYNC})
    void retryRepeatsTheCallWithGrowingPausesAndBlamesNoItem(String handler) {
        var config = project.handler(STORE.formatted("Retry('store is down', after=0.05)") + handler);

        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(Jobs.tryMap(config, numbers(100)))
                    .map(PythonResult::value)
                    .isEqualTo(numbers(100));
            assertThat(log.await("Retry(store is down)")).contains("WARNING", "again in 50 ms");
        }
        List<Double> times =
                project.evidence("refused").stream().map(Double::valueOf).toList();
        assertThat(times).hasSize(3);
        assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(0.1);
        if (handler.contains("per_item")) {
            assertThat(project.evidence("fetched")).containsExactlyInAnyOrderElementsOf(numbers(100));
        }
        assertThat(Jobs.run(config, numbers(100))).isEqualTo(numbers(100));
    }

    @Test
    void aGeneratorThatRaisesRetryHalfWayRepeatsNoOutput() {
        var config = project.handler(STORE.formatted("Retry(after=0)") + """
                @per_item
                def transform_list(item):
                    yield from [item] * (9000 if item in ('39', '40') else 1)
                    yield fetch(item)
                """);

        assertThat(Jobs.flatMap(config, String.class, numbers(100)))
                .isEqualTo(numbers(100).stream()
                        .flatMap(item -> Collections.nCopies(item.matches("39|40") ? 9001 : 2, item).stream())
                        .toList());
        assertThat(project.evidence("fetched")).isEqualTo(numbers(100));
    }

    @Test
    void aPauseDoesNotCountAgainstTheCallTimeout() {
        var config = project.handler(STORE.formatted("Retry(after=3 if len(refused) == 3 else 0)") + BATCH);

        assertThat(Jobs.run(config.setCallTimeout(Duration.ofSeconds(2)), numbers(100)))
                .isEqualTo(numbers(100));
    }

    @ParameterizedTest
    @ValueSource(strings = {BATCH, IN_PLACE, EACH, ASYNC})
    void fatalFailsTheJobEvenWhereOtherExceptionsMakeDeadLetters(String handler) {
        var config = project.handler(STORE.formatted("Fatal('the licence has expired')") + handler);

        assertThatThrownBy(() -> Jobs.tryMap(config.setMaxRetries(3), numbers(100)))
                .hasMessageContainingAll("jetsnake.Fatal: the licence has expired", "in fetch");
        assertThat(project.evidence("refused")).hasSize(1);
    }

    @Test
    void anOutageThatLastsFailsTheJobAndNoItem() {
        var config = project.handler(
                "import jetsnake\ndef transform_list(items):\n    raise jetsnake.Retry('down', after=0, give_up_after=0.2)");

        assertThatThrownBy(() -> Jobs.tryMap(config, numbers(3)))
                .hasMessageContainingAll("Retry: down", "give_up_after=");
    }

    @Test
    void aPauseCanBeCancelled() {
        var config = project.handler(STORE.formatted("Retry(after=3600)") + BATCH);
        Job job = Jobs.start(config, "40");
        project.awaitEvidence("refused", 1);

        Jobs.cancel(job);
        assertThat(project.evidence("refused")).hasSize(1);
    }
}
