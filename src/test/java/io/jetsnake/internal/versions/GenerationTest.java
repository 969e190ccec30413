package io.jetsnake.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GenerationTest extends WithVersions {
    private static final ItemFailure CRASH = ItemFailure.of(ItemFailure.Kind.CRASH, "it died");

    @Test
    void aRetiredOneClosesItsHandlersOnlyOnceTheLastProcessorHasLeft() {
        Generation generation = generation("v1", true);
        assertThat(generation.enter()).isTrue();

        generation.retire(false);
        Waiting.await()
                .during(Duration.ofMillis(50))
                .until(() -> !generation.ended().isDone());
        generation.leave();

        Waiting.await().until(generation.ended()::isDone);
        assertThat(workers.get("v1@0").closedInOrder).isTrue();
        assertThat(generation.enter()).isFalse();
    }

    @Test
    void inAHurryItWaitsForNobody() {
        Generation generation = generation("v1", true);
        generation.enter();
        generation.retire(true);
        Waiting.await().until(generation.ended()::isDone);
        assertThat(workers.get("v1@0").closedInOrder).isFalse();
    }

    @Test
    void aFaultAtTheStartFailsOneOnProbationAndIsTheJobsForATrustedOne() {
        faultsAtStart.putAll(Map.of("v1@0", "no module", "v2@0", "no model"));
        Generation trusted = generation("v1", true);
        Generation onProbation = generation("v2", false);

        assertThat(List.of(trusted.fault(), onProbation.fault())).containsExactly("no module", "no model");
        assertThat(List.of(trusted.hasFailed(), onProbation.hasFailed())).containsExactly(false, true);
    }

    @Test
    void onceItHasChangedStateItCannotBeRecalledAndOnceRecalledItChangesNone() {
        Generation writer = generation("v1", false);
        writer.beginWriting();
        assertThat(writer.recall("failed elsewhere")).isFalse();

        Generation recalled = generation("v2", false);
        assertThat(recalled.trust()).isTrue();
        assertThat(recalled.recall("failed elsewhere")).isTrue();
        assertThatThrownBy(recalled::beginWriting).hasMessage("failed elsewhere");
    }

    @Test
    void aLostWorkerIsTheCodesFaultOnProbationAndAfterThatBindsTheVersion() {
        Generation generation = generation("v2", false);
        assertThatThrownBy(() -> generation.suspect(CRASH)).hasMessage("it died");

        generation.trust();
        generation.suspect(CRASH);
        assertThat(generation.recall("failed elsewhere")).isFalse();
    }

    @Test
    void deadLettersWithdrawOnlyAVersionThatTakesOverUntried() {
        Generation canary = generation("canary", false);
        Generation sampled = generation("sampled", false);
        Generation untried = generation("untried", false);
        sampled.vouchFor();
        sampled.takeOver();
        untried.takeOver();

        List<Generation> all = List.of(canary, sampled, untried);
        all.forEach(each -> each.doubt("bad item"));

        assertThat(all).map(Generation::hasFailed).containsExactly(false, false, true);
    }

    @Test
    void itsTimeInUseCountsFromItsFirstItem() {
        Generation generation = generation("v2", false);
        pass(Duration.ofHours(1));
        generation.noteUse();
        pass(Duration.ofSeconds(2));
        generation.noteUse();
        assertThat(Duration.ofNanos(generation.nanosInUse())).hasSeconds(2);
    }
}
