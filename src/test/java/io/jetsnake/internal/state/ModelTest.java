package io.jetsnake.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Pools;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random input and faults must give each key the outputs of the {@link Reference}, which show its state after every step. */
class ModelTest extends WithProject {
    private static final int STEPS = 2500;
    private static final List<String> ACTIONS =
            List.of("add", "add", "add", "add", "timer", "timer", "later", "cancel", "cancel", "clear");
    private static final List<String> POISONS =
            List.of("raise", "raise", "mistyped", "unpicklable", "unsendable", "crash");

    /** An item with its timestamp, or a new watermark, or a new time on the clock. */
    private record Step(List<?> item, long time, boolean isClock) {}

    private final List<String> outputs = new ArrayList<>();
    private Random random;
    private StageSettings settings;
    private SimulatedStage stage;
    private long now;

    static IntStream seeds() {
        return IntStream.range(0, 2);
    }

    static IntStream slowSeeds() {
        return IntStream.range(2, 6);
    }

    static IntStream moreSeeds() {
        return IntStream.range(6, Integer.getInteger("seeds", 100));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void agreesWithTheReference(int seed) throws IOException {
        check(seed);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("slowSeeds")
    void agreesForMoreSeeds(int seed) throws IOException {
        check(seed);
    }

    @Tag("soak")
    @ParameterizedTest
    @MethodSource("moreSeeds")
    void agreesForManyMoreSeeds(int seed) throws IOException {
        check(seed);
    }

    @AfterEach
    void stop() {
        stage.close();
    }

    private void check(int seed) throws IOException {
        random = new Random(new Random(seed).nextLong());
        boolean deadLetters = seed % 3 != 0;
        long timeToLive = random.nextBoolean() ? 15 : 0;
        configure(seed % 2 == 0, deadLetters, timeToLive);
        Reference reference = new Reference(settings.isFlat(), settings.get(Setting.DROP_LATE_ITEMS), timeToLive);
        List<Step> steps = steps(deadLetters, reference);

        run(steps);
        stage.settle();
        assertThat(stage.gauge("pythonTimers")).isEqualTo(reference.timers());
        Waiting.await()
                .pollInSameThread()
                .until(() -> stage.step() && stage.gauge("pythonStateKeys") == reference.keys());
        stage.endInput();
        assertThat(stage.snapshot().keys())
                .as("what is saved for sources that will start over")
                .isEmpty();
        stage.complete();
        reference.watermark(Long.MAX_VALUE);

        assertThat(byKey(outputs)).isEqualTo(byKey(reference.outputs));
        assertThat(outputs.size()).isGreaterThan(STEPS / 2);
    }

    private void configure(boolean flat, boolean deadLetters, long timeToLive) throws IOException {
        project.file(
                "handler.py",
                Files.readString(Path.of("src/test/resources/state/model.py"))
                        + "print(os.getpid(), file=open('$OUT/pids', 'a'))");
        StageSettings chosen = StageSettings.DEFAULTS
                .with(Setting.KEY_FN, item -> ((List<?>) item).get(0))
                .with(Setting.TIME_MODE, TimeMode.EVENT)
                .with(Setting.RESULT_TYPE, String.class)
                .with(Setting.HANDLER_FUNCTION, random.nextBoolean() ? "on_list" : "on_item")
                .with(Setting.CARDINALITY, flat ? Setting.Cardinality.MANY : Setting.Cardinality.ONE)
                .with(
                        Setting.FAILURE_POLICY,
                        deadLetters ? Setting.FailurePolicy.DEAD_LETTER : Setting.FailurePolicy.FAIL)
                .with(Setting.VARIABLES, Map.of("FLAT", Boolean.toString(flat)))
                .with(Setting.DROP_LATE_ITEMS, random.nextBoolean())
                .with(Setting.STATE_CACHE_SIZE, random.nextBoolean() ? 1000 : 1L << 20)
                .with(Setting.MAX_RETRIES, 3);
        settings = Pools.settings(
                project,
                timeToLive == 0 ? chosen : chosen.with(Setting.STATE_TIME_TO_LIVE, Duration.ofMillis(timeToLive)));
    }

    private List<Step> steps(boolean poisoned, Reference reference) {
        List<Step> steps = new ArrayList<>(List.of(new Step(null, 0, false)));
        reference.watermark(0);
        int keys = 3 + random.nextInt(60);
        int crashes = 2; // Each costs many workers.
        for (long watermark = 0, clock = 0; steps.size() < STEPS; ) {
            int dice = random.nextInt(100);
            if (dice < 6) {
                watermark += 1 + random.nextInt(dice == 0 ? 80 : 6);
                steps.add(new Step(null, watermark, false));
                reference.watermark(watermark);
            } else if (dice == 6) {
                clock += 1 + random.nextInt(4);
                steps.add(new Step(null, clock, true));
                reference.clock(clock);
            } else {
                String poison = poisoned && dice == 7
                        ? POISONS.get(random.nextInt(POISONS.size() - (crashes > 0 ? 0 : 1)))
                        : null;
                crashes -= "crash".equals(poison) ? 1 : 0;
                steps.add(item("k" + random.nextInt(1 + random.nextInt(keys)), poison, watermark, reference));
            }
        }
        return steps;
    }

    private Step item(String key, String poison, long watermark, Reference reference) {
        long amount = random.nextInt(30);
        long timestamp = watermark - 3 + random.nextInt(25);
        boolean inTimer = poison != null && Reference.POISONS.contains(poison) && random.nextBoolean();
        String action = inTimer ? "timer" : poison != null ? poison : ACTIONS.get(random.nextInt(ACTIONS.size()));
        String name = inTimer ? poison : random.nextInt(4) == 0 ? null : "named";
        reference.item(key, amount, action, name, timestamp);
        Object sent = action.equals("unsendable") ? LocalDate.MAX : amount;
        return new Step(Arrays.asList(key, sent, action, name, timestamp < watermark), timestamp, false);
    }

    private void run(List<Step> steps) {
        SimulatedStage.Snapshot snapshot = new SimulatedStage.Snapshot(List.of(), List.of());
        int savedStep = 0;
        int savedOutputs = 0;
        long savedNow = 0;
        int restarts = 3;
        boolean mayKill = false;
        restart(snapshot);
        for (int next = 0; next < steps.size(); ) {
            take(steps.get(next++));
            int dice = random.nextInt(600);
            if (dice < 4) {
                snapshot = stage.snapshot();
                savedStep = next;
                savedOutputs = outputs.size();
                savedNow = now;
                mayKill = true;
            } else if (dice == 4 && restarts-- > 0) {
                stage.close();
                next = savedStep;
                now = savedNow;
                outputs.subList(savedOutputs, outputs.size()).clear();
                restart(snapshot);
            } else if (dice < 7 && mayKill) {
                killAWorker();
                mayKill = false;
            } else if (dice < 60) {
                stage.step();
            }
        }
    }

    private void take(Step step) {
        if (step.item != null) {
            stage.offer(step.item, step.time);
        } else if (step.isClock) {
            // Only so is it defined whether a timer on this clock comes before or after one in event time.
            stage.settle();
            now = step.time;
            stage.settle();
        } else {
            stage.watermark(step.time);
        }
    }

    private void killAWorker() {
        List<String> running =
                project.evidence("pids").stream().filter(Waiting::isRunning).toList();
        if (!running.isEmpty()) {
            Waiting.kill(running.get(random.nextInt(running.size())));
        }
    }

    private void restart(SimulatedStage.Snapshot snapshot) {
        stage = new SimulatedStage(
                Pools.start(settings, 1 + random.nextInt(3), temporary.resolve("work")),
                new Random(random.nextLong()),
                () -> now,
                outputs);
        if (random.nextInt(4) == 0) {
            stage.restore(snapshot);
        } else {
            stage.restoreAndSaveChanges(snapshot);
        }
    }

    /** A failed timer does not say whose it is, so those are compared as a set. */
    private static Map<String, List<String>> byKey(List<String> outputs) {
        Map<String, List<String>> groups = outputs.stream()
                .collect(Collectors.groupingBy(output -> output.split(" ")[0], TreeMap::new, Collectors.toList()));
        groups.computeIfPresent(
                "timer", (key, failures) -> failures.stream().sorted().toList());
        return groups;
    }
}
