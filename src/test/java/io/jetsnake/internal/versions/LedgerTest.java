package io.jetsnake.internal.versions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
class LedgerTest {
    private final Ledger ledger = started();

    @Test
    void nothingIsCommittedUntilEveryMemberOfThisExecutionIsReady() {
        ask(ledger, "a", Request.Kind.UPDATE);
        ledger.vote(1, "a", false, 0);
        ledger.vote(1, "a", false, 0);
        ledger.begin(2, 2);
        ledger.vote(1, "a", false, 1);
        ledger.fail(1, "a", 0, "a straggler's fault");
        ledger.vote(2, "a", false, 1);
        assertThat(ledger.current.id()).isEqualTo(Release.SUBMITTED);

        ledger.vote(2, "a", false, 0);
        ledger.vote(2, "a", false, 1);
        assertThat(ledger.current.id()).isEqualTo("a");
        assertThat(ledger.votes)
                .as("a repeated vote is not one for the second round")
                .isEmpty();
    }

    @Test
    void aFaultAfterTheCommitBringsBackBothEarlierVersionsAndTheNextRequestGoesOn() {
        ask(ledger, "a", Request.Kind.UPDATE);
        ask(ledger, "b", Request.Kind.UPDATE);
        ask(ledger, "c", Request.Kind.UPDATE);
        agree(ledger, "a", false, true);
        agree(ledger, "b", false);
        ledger.withdraw("b");
        ledger.fail(1, "b", 0, "crashed");

        assertThat(List.of(ledger.current.id(), ledger.previous.id(), ledger.target.revision()))
                .containsExactly("a", Release.SUBMITTED, "c");
        assertThat(ledger.outcomeOf("b")).isEqualTo(new Ledger.Outcome("b", false, "crashed"));
        assertThat(ledger.revisions()).doesNotContain("b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStatefulVersionIsTakenBackOnlyIfNoMemberHasChangedStateWithIt(boolean changed) {
        Ledger stateful = new Ledger("score", true, ledger.current);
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
        assertThat(stateful.outcomeOf("a")).isEqualTo(new Ledger.Outcome("a", changed, changed ? "" : "crashed"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRollbackOfAnUpdateThatNeverTakesOverLeavesTheGoodVersion(boolean committed) {
        ask(ledger, "good", Request.Kind.UPDATE);
        agree(ledger, "good", false, true);
        ask(ledger, "bad", Request.Kind.UPDATE);
        if (committed) {
            agree(ledger, "bad", false);
        }
        ask(ledger, "back", Request.Kind.ROLLBACK);
        ledger.fail(1, "bad", 0, "crashed");

        assertThat(ledger.wanted()).map(Release::id).containsExactly("good");
        assertThat(ledger.outcomeOf("bad").text()).contains(committed ? "crashed" : "a rollback");
        assertThat(ledger.outcomeOf("back").succeeded()).isTrue();
    }

    @Test
    void aRestartAfterTheCommitCompletesTheUpdate() {
        ask(ledger, "a", Request.Kind.UPDATE);
        agree(ledger, "a", false);
        ledger.begin(2, 3);
        assertThat(ledger.outcomeOf("a").succeeded()).isTrue();
        assertThat(ledger.wanted()).map(Release::id).containsExactly("a");
    }

    @Test
    void aStoredLedgerAndAStoredRevisionOpenWhole() throws IOException {
        assertThat(LedgerFormat.read(Files.readAllBytes(Stored.FIXTURES.resolve("ledger-1.bin"))))
                .usingRecursiveComparison()
                .isEqualTo(busy());
        assertThat(LedgerFormat.read(Files.readAllBytes(Stored.FIXTURES.resolve("ledger-2.bin"))))
                .usingRecursiveComparison()
                .isEqualTo(standingBy());
        assertThat(Revisions.read(Files.readAllBytes(Stored.FIXTURES.resolve("revision-1.bin")))
                        .toStored())
                .usingRecursiveComparison()
                .isEqualTo(revision().toStored());
    }

    @Test
    void aRevisionCannotSetWhatOnlyTheJobMay() {
        assertThatThrownBy(() ->
                        Revisions.read(LedgerFormat.pickle(Map.of("format", 1, "resultType", "java.lang.Object"))))
                .hasMessageContaining("later Jetsnake");
    }

    /** It has something in every field. */
    static Ledger busy() {
        Ledger ledger = started();
        ask(ledger, "a", Request.Kind.UPDATE);
        agree(ledger, "a", false, true);
        ask(ledger, "b", Request.Kind.CANARY);
        agree(ledger, "b", false, true);
        ledger.fail(1, "b", 0, "crashed");
        ask(ledger, "c", Request.Kind.RESIZE);
        agree(ledger, "c", false);
        ledger.vote(1, "c", true, 1);
        ledger.names.put("a", "v2");
        ledger.shapes.put("a", new Ledger.Shape(3, true));
        ledger.doubt = "hung";
        ledger.untouched.add(0L);
        ledger.staged.put("d", 12_345L);
        return ledger;
    }

    /** It has what the second format has added. */
    static Ledger standingBy() {
        Ledger ledger = busy();
        ledger.standBy(1, "c", 0);
        ledger.unstarted = "a";
        return ledger;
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
                .with(Setting.PARAMETERS, Map.of("p", LedgerFormat.pickle("text")))
                .with(Setting.VARIABLES, Map.of("A", "b"))
                .with(Setting.MAX_BATCH_SIZE, 11)
                .with(Setting.MAX_ITEM_SIZE, 12_000L)
                .with(Setting.CALL_TIMEOUT, Duration.ofSeconds(15))
                .with(Setting.FORK_AFTER_IMPORT, true)
                .with(Setting.INSTALLER, Setting.InstallTool.UV);
    }

    private static Ledger started() {
        Ledger ledger = new Ledger("score", false, new Release(Release.SUBMITTED, Release.SUBMITTED, null, false));
        ledger.begin(1, 2);
        return ledger;
    }

    private static void ask(Ledger ledger, String id, Request.Kind kind) {
        ledger.staged.put(id, 0L);
        ledger.enqueue(new Request(id, kind, 0.25, kind == Request.Kind.RESIZE ? new Range(2, 5) : null));
    }

    private static void agree(Ledger ledger, String id, boolean... rounds) {
        for (boolean second : rounds) {
            ledger.vote(1, id, second, 0);
            ledger.vote(1, id, second, 1);
        }
    }
}
