package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.StageVersion.Role;
import io.jetsnake.support.LiveStage;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Canaries and shadows. */
class CanaryTest extends WithProject {
    @Test
    void aCanaryGetsItsShareUntilItIsRolledBackOrPromotedWithItsWorkers() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(stable()))) {
            assertThatThrownBy(live.stage.promote()::join).hasMessageContaining("no canary or shadow");
            live.stage.canary(answering("\"new\""), 0.25).join();
            assertThat(live.send(1000))
                    .filteredOn(result -> result.toString().endsWith("new"))
                    .hasSize(250);
            assertThat(live.awaitVersion(Role.CANARY, version -> version.items() == 250)
                            .share())
                    .isEqualTo(0.25);
            assertThatThrownBy(live.stage.setWorkers(1, 2)::join).hasMessageContaining("while a canary");
            assertThat(live.underLoad(live.stage.rollback())).isEqualTo("v1");
            assertThat(live.send(100)).allMatch(result -> result.toString().endsWith("old"));

            live.underLoad(live.stage.canary(answering("\"new\""), 0.5));
            assertThat(live.underLoad(live.stage.promote())).isEqualTo("v2");
            assertThat(live.send(100)).allMatch(result -> result.toString().endsWith("new"));
            assertThat(project.evidence("pids")).hasSize(3);
        }
    }

    @ParameterizedTest(name = "rebalanced: {0}")
    @ValueSource(booleans = {false, true})
    void aKeyStaysWithOneVersionAndALargerShareKeepsItsKeys(boolean rebalanced) {
        var config = stable();
        try (var live = new LiveStage(items -> rebalanced
                ? items.rebalance(item -> Integer.parseInt(item) % 200)
                        .apply(PythonTransforms.mapUsingPython(config))
                        .setLocalParallelism(1)
                : items.map(item -> Map.entry(Integer.parseInt(item) % 200, item))
                        .apply(PythonTransforms.mapUsingPython(
                                config.setInputFn((Map.Entry<?, ?> entry) -> entry.getValue()), String.class)))) {
            List<Set<Integer>> keys = new ArrayList<>();
            for (double share : List.of(0.2, 0.6)) {
                live.stage.canary(answering("\"new\""), share).join();
                var byVersion = live.send(1000).stream()
                        .map(result -> result.toString().split(" "))
                        .collect(Collectors.groupingBy(
                                parts -> parts[1],
                                Collectors.mapping(parts -> Integer.parseInt(parts[0]) % 200, Collectors.toSet())));
                assertThat(byVersion.get("new"))
                        .doesNotContainAnyElementsOf(byVersion.get("old"))
                        .hasSizeBetween((int) (200 * share) - 20, (int) (200 * share) + 20);
                keys.add(byVersion.get("new"));
            }
            assertThat(keys.get(1)).containsAll(keys.get(0));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "map, os.abort(), SIGABRT",
        "map, 1 / 0, ZeroDivisionError",
        "tryMap, os.abort(), SIGABRT",
        "pool, os.abort(), SIGABRT"
    })
    void aCanaryThatFailsIsWithdrawnAndItsItemsGoToTheCurrentVersion(String kind, String fault, String error) {
        var config = kind.equals("pool") ? stable().setWorkers(2, 2) : stable();
        try (var live = new LiveStage(
                kind.equals("tryMap")
                        ? PythonTransforms.tryMapUsingPython(config, String.class)
                        : PythonTransforms.mapUsingPython(config))) {
            live.stage.update(new PythonServiceConfig().setVersion("v1b")).join();
            live.stage
                    .canary(answering(fault + " if int(item) > 300 else \"new\""), 0.5)
                    .join();
            assertThat(live.send(1000).subList(301, 1000)).map(LiveStage::text).allMatch(text -> text.endsWith("old"));

            assertThat(live.awaitVersion(Role.CANARY, version -> version.error() != null && version.failures() > 0)
                            .error())
                    .contains(error);
            assertThatThrownBy(live.stage.promote()::join).hasMessageContaining("was withdrawn");
            assertThat(live.stage.rollback().join())
                    .as("not the version before")
                    .isEqualTo("v1b");
        }
    }

    @Test
    void aCanarysExceptionsInAStageWithDeadLettersAreDeadLettersUnderItsName() {
        try (var live = new LiveStage(PythonTransforms.tryMapUsingPython(stable(), String.class))) {
            live.stage.canary(answering("1 / (int(item) - 5)"), 1).join();
            PythonResult<?, ?> failed = (PythonResult<?, ?>) live.send(10).get(5);
            assertThat(failed.error().type() + " " + failed.version()).isEqualTo("ZeroDivisionError v2");
            assertThat(live.awaitVersion(Role.CANARY, version -> version.items() == 10 && version.failures() == 1)
                            .error())
                    .isNull();
        }
    }

    @Test
    void noOutputOfAnItemIsEmittedByACanaryThatFailsOnALaterOne() {
        var config = project.each("[item + ' old']").setUpdatable(true);
        try (var live = new LiveStage(PythonTransforms.flatMapUsingPython(config, String.class))) {
            live.stage
                    .canary(project.each("[item + ' new'] * 100_000 + [0.5]"), 0.5)
                    .join();
            assertThat(live.send(10)).allMatch(result -> result.toString().endsWith("old"));
        }
    }

    @Test
    @Tag("slow")
    void aRollbackTakesItsItemsAwayFromACanaryThatHangs() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(stable()))) {
            live.stage
                    .canary(answering("print(file=open(\"$OUT/hanging\", \"a\"), flush=True) or time.sleep(3600)"), 0.5)
                    .join();
            live.add(10);
            project.awaitEvidence("hanging", 1);
            live.stage.rollback().join();
            assertThat(live.answer()).isEqualTo("old");
            Waiting.untilEnded(project.evidence("pids").subList(1, 2));
        }
    }

    @Test
    void aShadowReportsWhereItDiffersLastsThroughARestartAndCanBePromoted() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(stable()))) {
            live.stage
                    .shadow(
                            answering(
                                    "1 / 0 if item == \"7\" else jetsnake.context().is_shadow if int(item) % 100 == 50 else \"old\""),
                            List.of("1"))
                    .join();
            assertThat(live.send(500)).allMatch(result -> result.toString().endsWith("old"));

            StageVersion shadow = live.awaitVersion(
                    Role.SHADOW, version -> version.comparison().compared() == 500);
            assertThat(List.of(
                            shadow.items(),
                            shadow.failures(),
                            shadow.comparison().differing(),
                            shadow.comparison().skipped()))
                    .containsExactly(500L, 1L, 6L, 0L);
            assertThat(shadow.comparison().samples())
                    .hasSize(5)
                    .contains(
                            new StageVersion.Difference("50", "50 old", "50 True"),
                            new StageVersion.Difference("7", "7 old", "failed: ZeroDivisionError division by zero"));

            live.job.restart();
            project.awaitEvidence("pids", 4);
            assertThat(live.stage.promote().join()).isEqualTo("v2");
            assertThat(live.send(100)).contains("550 False");
        }
    }

    @Test
    void aShadowThatHangsOrKeepsCrashingNeverTouchesTheJob() {
        try (var live = new LiveStage(PythonTransforms.mapUsingPython(stable()))) {
            live.stage.shadow(answering("time.sleep(3600)")).join();
            assertThat(live.send(5000)).allMatch(result -> result.toString().endsWith("old"));
            assertThat(live.awaitVersion(
                                    Role.SHADOW, version -> version.comparison().skipped() > 3000)
                            .items())
                    .isZero();

            live.stage.shadow(answering("os._exit(1)").setVersion("v3")).join();
            Waiting.untilEnded(project.evidence("pids").subList(1, 2));
            assertThat(live.send(100)).allMatch(result -> result.toString().endsWith("old"));
            assertThat(live.awaitVersion(Role.SHADOW, version -> version.error() != null)
                            .error())
                    .contains("have cost it a worker");
            assertThatThrownBy(live.stage.shadow(answering("1 / 0"), List.of("1"))::join)
                    .hasMessageContaining("ZeroDivisionError");
        }
    }

    private PythonServiceConfig stable() {
        return answering("\"old\"").setVersion("v1").setUpdatable(true);
    }

    private PythonServiceConfig answering(String expression) {
        return project.handler(LiveStage.answering(expression)).setVersion("v2");
    }
}
