package io.jetsnake.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.datamodel.KeyedWindowResult;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Pools;
import io.jetsnake.support.Stored;
import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A snapshot in format 1 opens whole, with every kind of key, value and timer. */
class StoredStateTest extends WithProject {
    private static final String HANDLER = """
            STATE_VERSION = 3

            def transform_list(items, states):
                for item, state in zip(items, states):
                    state.value = item[1]
                    state.set_timer(100, "named")
                    state.set_timer(200)
                    state.set_processing_timer(seconds=1)
                return ["kept"] * len(items)

            def on_timer(timer, state):
                return [f"{state.key!r} {state.value!r} {timer}"]
            """;

    private static final Instant NANOS = Instant.ofEpochSecond(1, 2);
    private static final List<List<?>> ITEMS = List.of(
            List.of("ä", -5L),
            List.of(-255L, BigInteger.TWO.pow(70)),
            List.of(1.5, 2.5),
            Arrays.asList(new UUID(0, 1), null),
            List.of(List.of("a", NANOS), Map.of("at", NANOS)),
            List.of("window", List.of(new KeyedWindowResult<>(0, 10, "k", new BigDecimal("1.10")), new double[] {1})));

    private long now = 5000;

    @Test
    void theFixtureGivesWhatARunWithoutARestartGives() throws Exception {
        project.handler(HANDLER);
        List<String> expected = new ArrayList<>();
        try (SimulatedStage stage = start(expected, new SimulatedStage.Snapshot(List.of(), List.of()))) {
            stage.watermark(7);
            ITEMS.forEach(item -> stage.offer(item, 10));
            SimulatedStage.Snapshot written = stage.snapshot();

            assertThat(written.keys()).hasSameSizeAs(ITEMS);
            expected.clear();
            fireAll(stage);
        }

        List<String> restored = new ArrayList<>();
        try (SimulatedStage stage = start(restored, fixture())) {
            fireAll(stage);
        }

        assertThat(restored)
                .hasSize(3 * ITEMS.size())
                .containsExactlyInAnyOrderElementsOf(expected)
                .contains(
                        "-255 1180591620717411303424 Timer(time=100, name='named', is_event_time=True) @100",
                        "'ä' -5 Timer(time=6000, name=None, is_event_time=False) @7");
    }

    private void fireAll(SimulatedStage stage) {
        now = 6000;
        stage.settle();
        stage.complete();
    }

    @SuppressWarnings("unchecked")
    private static SimulatedStage.Snapshot fixture() throws Exception {
        List<List<?>> parts = Stored.fixture("state-1.bin");
        return new SimulatedStage.Snapshot((List<byte[][]>) parts.get(0), (List<long[]>) parts.get(1));
    }

    private SimulatedStage start(List<String> outputs, SimulatedStage.Snapshot snapshot) throws IOException {
        StageSettings settings = Pools.settings(
                project,
                StageSettings.DEFAULTS
                        .with(Setting.KEY_FN, item -> ((List<?>) item).get(0))
                        .with(Setting.TIME_MODE, TimeMode.EVENT));
        SimulatedStage stage = new SimulatedStage(
                Pools.start(settings, 2, temporary.resolve("work")), new Random(1), () -> now, outputs);
        stage.restore(snapshot);
        return stage;
    }
}
