package io.jetsnake.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.support.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RolloutTest extends WithVersions {
    private static final Duration A_FEW_ROUNDS = Duration.ofMillis(150);

    private final Remote remote = new Remote("stage", () -> metadata, () -> Remote.Phase.RUNNING, List::of);
    private final List<Rollout> members = List.of(new Rollout(host(0, 2), store), new Rollout(host(1, 2), store));
    private final WorkerChannel channel = members.get(0).channel(0, null);

    @BeforeEach
    void start() {
        Waiting.await().until(() -> members.stream().allMatch(member -> member.awaitStart(Duration.ofMillis(50))));
    }

    @AfterEach
    void close() {
        members.forEach(member -> member.close(true));
    }

    @Test
    void onAQuietStreamTheCallerIsToldAfterASecondAndTheOldVersionStandsByUntilAGoodResult() throws IOException {
        CompletableFuture<String> update = submit(Request.Kind.UPDATE, "v2");
        awaitServing("v2");
        Waiting.await().during(A_FEW_ROUNDS).until(() -> !update.isDone());

        pass(Duration.ofMillis(1001));
        Waiting.await().until(update::isDone);
        assertThat(update).isCompletedWithValue("v2");
        assertThat(workers.get("v1@0").closedInOrder).isNull();

        channel.offer(1);
        assertThat(drain(channel)).containsExactly("v2 1");
        Waiting.await()
                .until(() ->
                        Stream.of("v1@0", "v1@1").allMatch(old -> Boolean.TRUE.equals(workers.get(old).closedInOrder)));
    }

    @Test
    void aVersionThatOneMemberCannotStartServesOnNone() throws IOException {
        faultsAtStart.put("v2@1", "no model");
        assertFails(submit(Request.Kind.UPDATE, "v2"), "on member m1: no model");
        channel.offer(1);
        assertThat(drain(channel)).containsExactly("v1 1");
    }

    @Test
    void aVersionThatNeverAnswersIsWithdrawnAfterAMinuteAndItsItemsGoBack() throws IOException {
        CompletableFuture<String> update = submit(Request.Kind.UPDATE, "v2");
        awaitServing("v2");
        workers.get("v2@0").holdsAnswers = true;
        channel.offer(1);
        pass(Duration.ofSeconds(59));
        Waiting.await().during(A_FEW_ROUNDS).until(() -> drain(channel).isEmpty());

        pass(Duration.ofSeconds(2));
        assertFails(update, "has not answered its first items within 60 s");
        assertThat(drain(channel)).containsExactly("v1 1");
        awaitServing("v1");
    }

    @Test
    void aCanaryThatWasTakenOutHasFiveSecondsToAnswer() throws IOException {
        Waiting.await().until(submit(Request.Kind.CANARY, "v2")::isDone);
        Waiting.await().until(() -> members.get(0).routing().canary() != null);
        Generation canary = members.get(0).routing().canary();
        workers.get("v2@0").holdsAnswers = true;
        channel.offer(1);
        Waiting.await().until(submit(Request.Kind.ROLLBACK, "unused")::isDone);
        Waiting.await().until(() -> members.get(0).routing().canary() == null);
        Waiting.await().during(A_FEW_ROUNDS).until(() -> drain(channel).isEmpty());

        Waiting.await().until(() -> {
            pass(Duration.ofSeconds(3));
            return canary.hasFailed();
        });
        assertThat(drain(channel)).containsExactly("v1 1");
    }

    private CompletableFuture<String> submit(Request.Kind kind, String version) throws IOException {
        return remote.submit(Request.of(kind, 1, null), named(version), List.of(), error -> error);
    }

    private void awaitServing(String version) {
        Waiting.await()
                .until(() -> members.stream()
                        .allMatch(member -> member.routing().serving().name().equals(version)));
    }

    private static void assertFails(CompletableFuture<String> update, String reason) {
        Waiting.await().until(update::isDone);
        assertThat(update.exceptionally(Throwable::getMessage).join()).contains(reason);
    }
}
