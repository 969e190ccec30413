package io.jetsnake.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Waiting;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints of changes, merged and pruned, hold what a map holds. */
class RunListsTest {
    private static final StartOptions OPTIONS = new StartOptions("", false, "", 0, List.of(), Remedies.JAVA);
    private static final Owner OWNER = Owner.of(Owner.Kind.STEP, "step", "", "state");
    private static final Slot SLOT = new Slot("step", "step", OWNER, "", List.of(), 1, 1, List.of(), Map.of());

    private final ExecutorService background = Executors.newSingleThreadExecutor();
    private final List<String> warnings = new ArrayList<>();
    private final Set<String> changed = new HashSet<>();
    private Map<String, String> state = new HashMap<>();
    private Map<String, String> committed = Map.of();
    private CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private CheckpointFiles files;
    private LogRecord last;
    private RunLists lists;
    private long attempt;

    @BeforeEach
    void open(@TempDir Path directory) {
        files = new CheckpointFiles(directory.toString());
        restart();
    }

    @AfterEach
    void close() {
        finishMerges();
        background.shutdown();
        files.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void theKeysAreRightThroughFailuresRestartsAndSlowMerges(long seed) {
        Random random = new Random(seed);
        for (int step = 0; step < 120; step++) {
            for (int left = random.nextInt(1 + random.nextInt(300)); left > 0; left--) {
                put("k" + random.nextInt(500), random.nextInt(3) == 0 ? null : step + "é".repeat(random.nextInt(400)));
            }
            switch (random.nextInt(24)) {
                case 0 -> restart();
                case 1 -> checkpoint(false);
                case 2, 3, 4 -> holdMerges();
                case 5, 6, 7, 8, 9, 10, 11, 12 -> finishMerges();
                default -> checkpoint(true);
            }
            assertThat(stored()).isEqualTo(committed);
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void aTrickleOfChangesLeavesTheRestAloneAndFewFilesAndRemovedKeysGiveTheirRoomBack() {
        IntStream.range(0, 4000).forEach(key -> put("k" + key, "x".repeat(5000)));
        checkpoint(true);
        List<Run> first = runs();
        for (int step = 0; step < 60; step++) {
            put("k" + step, "changed");
            finishMerges();
            checkpoint(true);
        }
        assertThat(runs()).hasSizeLessThan(12).startsWith(first.toArray(Run[]::new));
        assertThat(stored()).isEqualTo(state);

        IntStream.range(100, 4000).forEach(key -> put("k" + key, null));
        for (int step = 0; step < 5; step++) {
            finishMerges();
            checkpoint(true);
        }
        assertThat(Run.bytesOf(runs())).isEqualTo(liveBytes());
        assertThat(files.list(Segments.FOLDER)).hasSize(1);
        assertThat(stored()).isEqualTo(state);
    }

    @Test
    void aFileThatIsGoneHasAllKeysWrittenAnew() {
        put("quiet", "1");
        checkpoint(true);
        files.delete(runs().get(0).segments().get(0));

        IntStream.range(0, 6).forEach(step -> checkpoint(true));

        assertThat(stored()).isEqualTo(Map.of("quiet", "1"));
        assertThat(warnings).singleElement().asString().contains("write all keys anew", "is missing");
    }

    @Test
    void moreRunsThanFitIntoMemoryAtOnceAreReadAndMergedRight() {
        String large = "x".repeat(1 << 20);
        holdMerges();
        for (int round = 0; round < 2; round++) {
            for (int key = 0; key < 48; key++) {
                put("k" + key, round == 1 && key % 8 == 0 ? null : round + large);
            }
            checkpoint(true);
        }
        assertThat(MergedRuns.groupsOf(runs())).hasSizeGreaterThan(1);
        assertThat(stored().equals(state)).isTrue();

        restart();
        for (int step = 0; step < 5; step++) {
            finishMerges();
            checkpoint(true);
        }
        assertThat(Run.bytesOf(runs())).isEqualTo(liveBytes());
        assertThat(files.list(Segments.FOLDER)).hasSameSizeAs(runs().get(0).segments());
        assertThat(stored().equals(state)).isTrue();
    }

    @Test
    void theFilesStayInProportionAlthoughNoMergeEverEnds() {
        holdMerges();
        for (int step = 0; step < 30; step++) {
            put("k", step + "x".repeat(1 << 20));
            checkpoint(true);
            assertThat(Run.bytesOf(runs())).isLessThan(14 << 20);
        }
        assertThat(stored().equals(state)).isTrue();
    }

    @Test
    void neitherAnEarlierExecutionNorADeletionTakesTheFilesThatAJobHasStartedFrom() {
        put("k", "1");
        checkpoint(true);
        LogRecord earlier = last;
        restart();
        IntStream.range(0, 4).forEach(step -> checkpoint(true));
        Pruning.after(files, earlier, 1, List.of());
        assertThat(stored()).isEqualTo(Map.of("k", "1"));

        long chosen = last.number();
        put("k", "2");
        checkpoint(false);
        checkpoint(true);
        Pruning.deleteEarlier(files, chosen - 1);
        StartOptions back = new StartOptions("", false, "", chosen, List.of(), Remedies.JAVA);
        Takeover.of(files, new Takeover.Request("", back, List.of(), "", 9, 9, 1000, List.of(), false, false));
        Pruning.deleteEarlier(files, chosen);
        assertThat(stored()).isEqualTo(Map.of("k", "1"));
    }

    private void put(String key, String value) {
        state.compute(key, (unused, old) -> value);
        changed.add(key);
    }

    private void restart() {
        finishMerges();
        long id = last == null ? 1 : last.job() + 1;
        last = Takeover.of(
                        files, new Takeover.Request("", OPTIONS, List.of(), "", id, id, 1000, List.of(), false, false))
                .start();
        lists = new RunLists(files, background, last, List.of(new Matching.Share("", SLOT, 0, false)), warnings::add);
        state = new HashMap<>(committed);
        changed.clear();
        attempt = 0;
    }

    private void checkpoint(boolean succeeds) {
        long own = ++attempt;
        PartWriter writer = new PartWriter(files, Runnable::run, i -> Segments.nameOf(last.start(), own, "0-" + i), 1);
        Collection<String> keys = lists.rewritten().contains(0) ? state.keySet() : changed;
        for (String key : keys) {
            KeyChanges changes = new KeyChanges();
            changes.add(
                    key.getBytes(UTF_8), state.containsKey(key) ? state.get(key).getBytes(UTF_8) : null);
            writer.add(0, changes);
        }
        changed.clear();
        writer.finish();
        List<Run> runs = lists.next(0, writer.outcome().join().slots().get(0).runs());
        if (succeeds) {
            // Without keys, the takeover asks for no owner.
            List<Slot> slots = List.of(SLOT.holding(1, 0, Map.of()).withRuns(runs));
            last = last.committing(
                    new Manifest(last.number() + 1, "id", Instant.EPOCH, "", 1, 0, List.of(), slots, List.of()));
            new CommitLog(files).commit(last);
            committed = Map.copyOf(state);
            lists.hasCommitted(own, last.checkpoint(), List.of(liveBytes()));
        } else {
            lists.hasFailed();
        }
        lists.lose(Pruning.after(files, last, own, lists.unfinished()));
    }

    private void holdMerges() {
        if (gate.isDone()) {
            gate = new CompletableFuture<>();
            background.execute(gate::join);
        }
    }

    private void finishMerges() {
        gate.complete(null);
        Waiting.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .until(background.submit(() -> {})::isDone);
    }

    private long liveBytes() {
        return state.entrySet().stream()
                .mapToLong(each -> Run.ENTRY_HEAD + (each.getKey() + each.getValue()).getBytes(UTF_8).length)
                .sum();
    }

    private List<Run> runs() {
        Manifest checkpoint = new CommitLog(files).last().checkpoint();
        return checkpoint == null ? List.of() : checkpoint.slots().get(0).runs();
    }

    private Map<String, String> stored() {
        Map<String, String> found = new HashMap<>();
        LiveKeys.read(
                runs(),
                files::read,
                key -> 0,
                (unused, key, value) -> assertThat(found.put(new String(key, UTF_8), new String(value, UTF_8)))
                        .isNull());
        return found;
    }
}
