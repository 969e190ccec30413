package io.jetsnake;

import static io.jetsnake.support.Jobs.numbers;
import static io.jetsnake.support.Jobs.tryMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastJsonValue;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLetterTest extends WithProject {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    raise KeyError(item)  | EXCEPTION | line 7, in transform_list
                    sys.exit(1)           | EXCEPTION | SystemExit
                    os.abort()            | CRASH     | SIGABRT
                    time.sleep(3600)      | TIMEOUT   | line 7 in transform_list
                    """)
    void theGuiltyRecordsAreFoundAndAllOthersSucceedInOrder(String fault, PythonError.Kind kind, String detail) {
        var config = project.handler("""
                import os, sys, time
                def transform_list(items):
                    for i, item in enumerate(items):
                        # A replay must not see what an earlier call did to its input.
                        items[i] += '!'
                        if item in ('1500', '1501', '2999'):
                            %s
                    return items
                """.formatted(fault));
        List<PythonResult<String, String>> results =
                tryMap(config.setCallTimeout(Duration.ofMillis(700)), numbers(3000));
        assertThat(results).map(PythonResult::input).isEqualTo(numbers(3000));
        assertThat(results)
                .filteredOn(result -> !result.isFailure())
                .allMatch(result -> result.value().equals(result.input() + "!"));
        assertThat(results)
                .filteredOn(PythonResult::isFailure)
                .allMatch(result -> result.error().kind() == kind
                        && result.error().details().contains(detail))
                .map(PythonResult::input)
                .containsExactly("1500", "1501", "2999");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "def transform_list(items):\n    return [note(item) if item != '7' else ValueError(note(item)) for item in items]",
                "@jetsnake.per_item\ndef transform_list(item):\n    if note(item) == '7': raise ValueError(item)\n    return item",
                "@jetsnake.per_item\nasync def transform_list(item):\n    if note(item) == '7': raise ValueError(item)\n    return item"
            })
    void anExceptionInAnItemsPlaceCostsNoReplay(String handler) {
        var config = project.handler(
                "import jetsnake\nlog = open('$OUT/seen', 'a')\ndef note(item):\n    print(item, file=log)\n    return item\n"
                        + handler);
        List<PythonResult<String, String>> results = tryMap(config, numbers(100));
        assertThat(results).filteredOn(PythonResult::isFailure).singleElement().hasToString("7 failed: ValueError: 7");
        assertThat(project.evidence("seen")).isEqualTo(numbers(100));
        assertThat(Jobs.failure(config, "7")).contains("ValueError: 7");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aRecordTooDeepToCopyShiftsNoResult(int deep) {
        List<HazelcastJsonValue> records = IntStream.range(0, 8)
                .mapToObj(n -> n == 2
                        ? "{}"
                        : "{\"id\":" + n + ",\"x\":" + "[".repeat(n == deep ? 600 : 1) + "]".repeat(n == deep ? 600 : 1)
                                + "}")
                .map(HazelcastJsonValue::new)
                .toList();
        var config = project.handler("def transform_list(items):\n    return [item['id'] for item in items]")
                .setLingerTime(Duration.ofMillis(200));
        List<PythonResult<HazelcastJsonValue, Integer>> results = Jobs.run(
                Jobs.member(),
                records,
                stage -> stage.apply(PythonTransforms.<HazelcastJsonValue, Integer>tryMapUsingPythonBatch(
                                config, Integer.class))
                        .setLocalParallelism(1));
        assertThat(results).map(PythonResult::input).isEqualTo(records);
        assertThat(results.get(2).isFailure()).isTrue();
        for (int n = 0; n < records.size(); n++) {
            if (n != 2 && !(n == deep && results.get(n).isFailure())) {
                assertThat(results.get(n).value()).isEqualTo(n);
            }
        }
    }

    @Test
    void aWrongCountOrAnOversizedResultFailsOnlyItsRecord() {
        var config = project.handler(
                "def transform_list(items):\n    return [i * 999 if i == '5' else i for i in items if i != '3']");
        assertThat(tryMap(config.setMaxItemSize(500), numbers(50)))
                .hasSize(50)
                .filteredOn(PythonResult::isFailure)
                .allMatch(result -> result.error().kind() == PythonError.Kind.INVALID_VALUE)
                .map(PythonResult::input)
                .containsExactly("3", "5");
    }

    @Test
    void withRetriesACrashThatPassesBlamesNobody() {
        var config = project.each("item if os.path.exists('crashed') else (open('crashed', 'w'), os.abort())");
        assertThat(tryMap(config.setMaxRetries(1), List.of("a")))
                .map(PythonResult::value)
                .containsExactly("a");
    }

    @Test
    void theBudgetStopsAJobInWhichEverythingFailsButNotOneWithScatteredFailures() {
        assertThatThrownBy(() -> tryMap(project.each("1 / 0"), numbers(5000)))
                .hasMessageContainingAll(
                        "1001 items in a row have failed", "setMaxConsecutiveFailures", "ZeroDivisionError");
        assertThat(tryMap(project.each("str(1 / (int(item) % 3 == 0))").setMaxConsecutiveFailures(2), numbers(300)))
                .filteredOn(PythonResult::isFailure)
                .hasSize(200);
    }

    @Test
    void aBrokenImportIsNoRecordsFault() {
        assertThatThrownBy(() -> tryMap(project.handler("import os\nos.abort()"), numbers(3)))
                .hasMessageContaining("while importing");
    }

    @Test
    void deadLettersAreWarnedOfAtOnceAndAtTheEndButNotOneByOne() {
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            tryMap(project.each("KeyError('no model') if int(item) % 2 else item"), numbers(2000));

            assertThat(log.await("1000 items have failed"))
                    .contains("WARNING", "KeyError: 'no model'", "jetsnake.Retry");
            assertThat(log.lines())
                    .filteredOn(line -> line.contains("no model"))
                    .hasSizeBetween(2, 20);
        }
    }

    @Test
    void aResultThatCannotCrossCostsItsNeighboursNoReplay() {
        var config = project.each("print(item, file=open('$OUT/seen', 'a')) or (item * 999 if item == '30' else item)");

        assertThat(tryMap(config.setMaxItemSize(500), numbers(50)))
                .filteredOn(PythonResult::isFailure)
                .map(PythonResult::input)
                .containsExactly("30");
        assertThat(project.evidence("seen")).isEqualTo(numbers(50));
    }

    @Test
    void aFlagWithoutANameIsItsNumber() {
        var config = project.handler("""
                import enum
                Rights = enum.Flag('Rights', 'READ WRITE')
                transform_list = lambda items: [Rights(0) for item in items]
                """);
        List<PythonResult<String, Long>> results = Jobs.run(
                Jobs.member(),
                List.of("a"),
                stage -> stage.apply(PythonTransforms.<String, Long>tryMapUsingPythonBatch(config, Long.class)));
        assertThat(results).map(PythonResult::value).containsExactly(0L);
    }
}
