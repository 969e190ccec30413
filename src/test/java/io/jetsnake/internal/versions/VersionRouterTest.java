package io.jetsnake.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.state.KeyedOperator;
import io.jetsnake.internal.state.StateCheck;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.support.Jobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VersionRouterTest extends WithVersions implements VersionRouter.Owner {
    private final VersionRouter router = new VersionRouter(this, 0, host(0, 1).keyOf());
    private Generation first;
    private Generation second;
    private Routing routing;

    @BeforeEach
    void start() {
        first = generation("v1", true);
        second = generation("v2", false);
        routing = new Routing(first, null, null, 0);
    }

    @Override
    public Routing routing() {
        return routing;
    }

    @Override
    public boolean vacate() {
        return true;
    }

    @Override
    public boolean isEmptied() {
        return true;
    }

    @Test
    void aNewVersionStartsAtOnceAndItsAnswersWaitForTheOldOnes() {
        workers.get("v1@0").holdsAnswers = true;
        offer(1, 2);
        routing = new Routing(second, first, null, 0);
        offer(3);
        assertThat(drain(router)).isEmpty();
        assertThat(second.isProven()).isTrue();

        workers.get("v1@0").holdsAnswers = false;
        assertThat(drain(router)).containsExactly("v1 1", "v1 2", "v2 3");
    }

    @Test
    void inAStatefulStageItWaitsUntilTheOldOneHasAnswered() {
        new KeyedOperator(SUBMITTED.with(Setting.KEY_FN, item -> item), router::with, null, null, null, null, null);
        workers.get("v1@0").holdsAnswers = true;
        offer(1);
        routing = new Routing(second, first, null, 0);
        assertThat(router.offer(2)).isFalse();

        workers.get("v1@0").holdsAnswers = false;
        assertThat(drain(router)).containsExactly("v1 1");
        offer(2);
        assertThat(router.poll().version()).isEqualTo("v2");
        assertThat(first.isEntered()).isFalse();
    }

    @Test
    void inAStatefulStageAFailedVersionsItemsReachItsStandInFirst() {
        new KeyedOperator(SUBMITTED.with(Setting.KEY_FN, item -> item), router::with, null, null, null, null, null);
        routing = new Routing(second, first, null, 0);
        workers.values().forEach(each -> each.holdsAnswers = true);
        offer(1, 2);
        second.giveUp("it has failed on another processor");
        assertThat(router.offer(3)).isFalse();

        assertThat(drain(router)).isEmpty();
        offer(3);
        assertThat(workers.get("v1@0").unanswered).containsExactly(1, 2, 3);
    }

    @Test
    void aStateCheckGetsItsKeysWhileNoAnswerIsTaken() {
        new KeyedOperator(SUBMITTED.with(Setting.KEY_FN, item -> item), router::with, null, null, null, null, null);
        StateCheck check = new StateCheck(protocol -> workers.get("v2@0"));
        router.request(check);
        router.send(false);
        assertThat(check.hasAll()).isTrue();
    }

    @Test
    void aCanaryGetsItsShareOfItemsWithoutKeys() {
        routing = new Routing(first, null, second, 0.25);
        offer(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(drain(router)).containsExactly("v1 1", "v1 2", "v1 3", "v2 4", "v1 5", "v1 6", "v1 7", "v2 8");
    }

    @Test
    void aCanaryGetsWholeKeysAndKeepsThemAsItsShareGrows() {
        Object[] keys = IntStream.range(0, 400).mapToObj(Integer::toString).toArray();
        List<List<Object>> taken = new ArrayList<>();
        for (double share : new double[] {0.1, 0.1, 0.5}) {
            routing = new Routing(first, null, second, share);
            offer(keys);
            taken.add(drain(router).stream()
                    .filter(each -> each.toString().startsWith("v2"))
                    .toList());
        }
        assertThat(taken.get(0)).hasSizeBetween(20, 60).isEqualTo(taken.get(1));
        assertThat(taken.get(2)).hasSizeBetween(160, 240).containsAll(taken.get(0));
    }

    @Test
    void whereverACanaryFailsEachItemIsAnsweredOnceAndInOrder() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            routing = new Routing(first, null, generation("c" + seed, false), 0.4);
            FakeWorkers canary = workers.get("c" + seed + "@0");
            List<Object> results = new ArrayList<>();
            int failsAt = random.nextInt(60);
            for (int item = 0; item < 60; item++) {
                canary.fault = item < failsAt ? null : "it died";
                canary.holdsAnswers = random.nextBoolean();
                workers.get("v1@0").holdsAnswers = random.nextBoolean();
                while (!router.offer(item)) {
                    router.send(false);
                }
                Answer answer = random.nextBoolean() ? router.poll() : null;
                results.addAll(answer == null ? List.of() : answer.results());
            }
            workers.get("v1@0").holdsAnswers = false;
            results.addAll(drain(router));
            assertThat(results)
                    .as("seed %d", seed)
                    .map(each -> each.toString().split(" ")[1])
                    .isEqualTo(Jobs.numbers(60));
        }
    }

    @Test
    void onProbationALostWorkerIsTheCodesFaultAndAnExceptionTheItems() {
        routing = new Routing(second, first, null, 0);
        offer(1, ItemFailure.Kind.EXCEPTION);
        assertThat(drain(router))
                .map(String::valueOf)
                .satisfiesExactly(
                        good -> assertThat(good).isEqualTo("v2 1"),
                        bad -> assertThat(bad).contains("v2 failed"));

        offer(2, ItemFailure.Kind.CRASH);
        assertThat(drain(router))
                .map(String::valueOf)
                .satisfiesExactly(
                        good -> assertThat(good).isEqualTo("v1 2"),
                        bad -> assertThat(bad).contains("v1 failed"));
        assertThat(second.hasFailed()).isTrue();
    }

    @Test
    void theFaultOfATrustedVersionIsTheJobs() {
        workers.get("v1@0").fault = "it died";
        assertThatThrownBy(router::poll).hasMessage("it died");
    }

    private void offer(Object... items) {
        assertThat(items).allMatch(router::offer);
    }
}
