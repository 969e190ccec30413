package io.jetsnake.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Revisions;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Stored;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two members, of which the first execution is 1. */
class RolloutStateTest {
    private final RolloutState rolloutState = started();

    @Test
    void nothingIsCommittedUntilEveryMemberOfThisExecutionIsReady() {
        ask(rolloutState, "a", Request.Kind.UPDATE);
        rolloutState.vote(1, "a", false, 0);
        rolloutState.vote(1, "a", false, 0);
        rolloutState.begin(2, 2);
        rolloutState.vote(1, "a", false, 1);
        rolloutState.fail(1, "a", 0, "a straggler's fault");
        rolloutState.vote(2, "a", false, 1);
        assertThat(rolloutState.current.id()).isEqualTo(Release.SUBMITTED);

        rolloutState.vote(2, "a", false, 0);
        rolloutState.vote(2, "a", false, 1);
        assertThat(rolloutState.current.id()).isEqualTo("a");
        assertThat(rolloutState.votes)
                .as("a repeated vote is not one for the second round")
                .isEmpty();
    }

    @Test
    void aFaultAfterTheCommitBringsBackBothEarlierVersionsAndTheNextRequestGoesOn() {
        ask(rolloutState, "a", Request.Kind.UPDATE);
        ask(rolloutState, "b", Request.Kind.UPDATE);
        ask(rolloutState, "c", Request.Kind.UPDATE);
        agree(rolloutState, "a", false, true);
        agree(rolloutState, "b", false);
        rolloutState.withdraw("b");
        rolloutState.fail(1, "b", 0, "crashed");

        assertThat(List.of(rolloutState.current.id(), rolloutState.previous.id(), rolloutState.target.revision()))
                .containsExactly("a", Release.SUBMITTED, "c");
        assertThat(rolloutState.outcomeOf("b")).isEqualTo(new RolloutState.Outcome("b", false, "crashed"));
        assertThat(rolloutState.revisions()).doesNotContain("b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStatefulVersionIsTakenBackOnlyIfNoMemberHasChangedStateWithIt(boolean changed) {
        RolloutState stateful = new RolloutState("score", true, rolloutState.current);
        stateful.begin(1, 2);
        ask(stateful, "a", Request.Kind.UPDATE);
        agree(stateful, "a", false);
        stateful.fail(1, "a", 0, "crashed");
        assertThat(stateful.outcomeOf("a")).isNull();

        if (changed) {
            stateful.insist(1, "a");
        } else {
            stateful.fail(1, "a", 1, "recalled");
        }

        assertThat(stateful.current.id()).isEqualTo(changed ? "a" : Release.SUBMITTED);
        assertThat(stateful.outcomeOf("a")).isEqualTo(new RolloutState.Outcome("a", changed, changed ? "" : "crashed"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRollbackOfAnUpdateThatNeverTakesOverLeavesTheGoodVersion(boolean committed) {
        ask(rolloutState, "good", Request.Kind.UPDATE);
        agree(rolloutState, "good", false, true);
        ask(rolloutState, "bad", Request.Kind.UPDATE);
        if (committed) {
            agree(rolloutState, "bad", false);
        }
        ask(rolloutState, "back", Request.Kind.ROLLBACK);
        rolloutState.fail(1, "bad", 0, "crashed");

        assertThat(rolloutState.wanted()).map(Release::id).containsExactly("good");
        assertThat(rolloutState.outcomeOf("bad").text()).contains(committed ? "crashed" : "a rollback");
        assertThat(rolloutState.outcomeOf("back").succeeded()).isTrue();
    }

    @Test
    void aRestartAfterTheCommitCompletesTheUpdate() {
        ask(rolloutState, "a", Request.Kind.UPDATE);
        agree(rolloutState, "a", false);
        rolloutState.begin(2, 3);
        assertThat(rolloutState.outcomeOf("a").succeeded()).isTrue();
        assertThat(rolloutState.wanted()).map(Release::id).containsExactly("a");
    }

    @Test
    void aStoredLedgerAndAStoredRevisionOpenWhole() throws IOException {
        assertThat(RolloutStateFormat.read(Files.readAllBytes(Stored.FIXTURES.resolve("ledger-1.bin"))))
                .usingRecursiveComparison()
                .isEqualTo(busy());
        assertThat(RolloutStateFormat.read(Files.readAllBytes(Stored.FIXTURES.resolve("ledger-2.bin"))))
                .usingRecursiveComparison()
                .isEqualTo(standingBy());
        assertThat(Revisions.read(Files.readAllBytes(Stored.FIXTURES.resolve("revision-1.bin")))
                        .toStored())
                .usingRecursiveComparison()
                .isEqualTo(revision().toStored());
    }

    @Test
    void aRevisionCannotSetWhatOnlyTheJobMay() {
        assertThatThrownBy(() -> Revisions.read(Pickles.of(Map.of("format", 1, "resultType", "java.lang.Object"))))
                .hasMessageContaining("later Jetsnake");
    }

    /** It has something in every field. */
    static RolloutState busy() {
        RolloutState rolloutState = started();
        ask(rolloutState, "a", Request.Kind.UPDATE);
        agree(rolloutState, "a", false, true);
        ask(rolloutState, "b", Request.Kind.CANARY);
        agree(rolloutState, "b", false, true);
        rolloutState.fail(1, "b", 0, "crashed");
        ask(rolloutState, "c", Request.Kind.RESIZE);
        agree(rolloutState, "c", false);
        rolloutState.vote(1, "c", true, 1);
        rolloutState.names.put("a", "v2");
        rolloutState.shapes.put("a", new RolloutState.Shape(3, true));
        rolloutState.doubt = "hung";
        rolloutState.untouched.add(0L);
        rolloutState.staged.put("d", 12_345L);
        return rolloutState;
    }

    /** It has what the second format has added. */
    static RolloutState standingBy() {
        RolloutState rolloutState = busy();
        rolloutState.standBy(1, "c", 0);
        rolloutState.unstarted = "a";
        return rolloutState;
    }

    static StageSettings revision() {
        FileSource project = new FileSource(
                "", new FileLocation(FileLocation.Kind.PATH, "/home/scorer"), "ab".repeat(32), "file.a.0.1");
        return StageSettings.DEFAULTS
                .with(Setting.PROJECT, project)
                .with(Setting.HANDLER_MODULE, "handler")
                .with(
                        Setting.FILES,
                        List.of(new FileSource("model", new FileLocation(FileLocation.Kind.LOCAL, "/srv/model"))))
                .with(Setting.PARAMETERS, Map.of("p", Pickles.of("text")))
                .with(Setting.VARIABLES, Map.of("A", "b"))
                .with(Setting.MAX_BATCH_SIZE, 11)
                .with(Setting.MAX_ITEM_SIZE, 12_000L)
                .with(Setting.CALL_TIMEOUT, Duration.ofSeconds(15))
                .with(Setting.FORK_AFTER_IMPORT, true)
                .with(Setting.INSTALLER, Setting.InstallTool.UV);
    }

    private static RolloutState started() {
        RolloutState rolloutState =
                new RolloutState("score", false, new Release(Release.SUBMITTED, Release.SUBMITTED, null, false));
        rolloutState.begin(1, 2);
        return rolloutState;
    }

    private static void ask(RolloutState rolloutState, String id, Request.Kind kind) {
        rolloutState.staged.put(id, 0L);
        rolloutState.enqueue(new Request(id, kind, 0.25, kind == Request.Kind.RESIZE ? new Range(2, 5) : null));
    }

    private static void agree(RolloutState rolloutState, String id, boolean... rounds) {
        for (boolean second : rounds) {
            rolloutState.vote(1, id, second, 0);
            rolloutState.vote(1, id, second, 1);
        }
    }
}
