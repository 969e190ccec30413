package io.jetsnake.cli.tune;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search and its advice, on a model of a two-core machine. The benchmark tries them on real handlers. */
class SearchTest {
    private static final int NONE = Candidate.NO_MAXIMUM;
    private static final double ANY = Double.POSITIVE_INFINITY;
    private static final Candidate DEFAULTS = new Candidate(2, NONE);

    private final List<Candidate> tried = new ArrayList<>();
    private int searchTrials = Integer.MAX_VALUE;
    private int trials = Integer.MAX_VALUE;
    private ToDoubleFunction<Candidate> memory = setting -> 100 * setting.parallelism();
    private ToDoubleFunction<Candidate> luck = setting -> 1;

    @ParameterizedTest
    @CsvSource({
        "0, 1, true, 2, CORES",
        "0, 5, false, 8, HANDLER",
        "900, 0.001, true, 2, PER_CALL_OVERHEAD",
        "0, 0.0001, true, 2, TRANSPORT"
    })
    void startsFromTheDefaultsThenVariesTheWorkersAndSetsNoMaximumWithoutAReason(
            double perCall, double perItem, boolean usesCpu, int workers, Advice.Bottleneck bottleneck)
            throws Exception {
        Advice advice =
                advise(perCall, perItem, usesCpu, new Bounds(ANY, ANY, 0)).orElseThrow();
        assertThat(advice.recommended().setting()).isEqualTo(new Candidate(workers, NONE));
        assertThat(advice.bottleneck()).isEqualTo(bottleneck);
        assertThat(tried)
                .startsWith(DEFAULTS, new Candidate(usesCpu ? 1 : 4, NONE))
                .hasSizeLessThan(8);
    }

    @Test
    void aSettingThatWinsOnlyOnceOrOnlyJustIsNotRecommended() throws Exception {
        luck = setting -> setting.parallelism() == 4 && Collections.frequency(tried, setting) == 1
                ? 1.3
                : setting.equals(DEFAULTS) ? 1 : 1.03;
        assertThat(advise(0, 1, true, new Bounds(ANY, ANY, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(DEFAULTS);
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 2", "4, 4"})
    void whenTheTimeRunsOutOnlyASettingThatHasWonTwiceIsRecommended(int trials, int workers) throws Exception {
        this.searchTrials = 2;
        this.trials = trials;

        assertThat(advise(0, 5, false, new Bounds(ANY, ANY, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(workers, NONE));
    }

    @Test
    void aSettingThatBreaksABoundTheSecondTimeIsNotRecommended() throws Exception {
        memory = setting -> setting.parallelism() == 8 && Collections.frequency(tried, setting) == 2 ? 900 : 100;

        assertThat(advise(0, 5, false, new Bounds(ANY, 500, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(4, NONE));
    }

    @Test
    void moreWorkersAreNotTriedOnceTheCoresAreFull() throws Exception {
        luck = setting -> setting.parallelism() > 2 ? 1.3 : 1;
        assertThat(advise(0, 1, true, new Bounds(ANY, ANY, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(DEFAULTS);
    }

    @Test
    void aMaximumThatIsFasterIsFound() throws Exception {
        luck = setting -> setting.batchSize() == 1024 ? 1.5 : 1;
        assertThat(advise(0, 0.01, true, new Bounds(ANY, ANY, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(2, 1024));
    }

    @Test
    void staysWithinTheBounds() throws Exception {
        assertThat(advise(20, 0.2, false, new Bounds(100, 250, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(2, 64));
        assertThat(advise(0, 1, true, new Bounds(ANY, 150, 0))
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(1, NONE));
        assertThat(advise(20, 0.2, false, new Bounds(1, 250, 0))).isEmpty();
        assertThat(advise(0, 1, true, new Bounds(ANY, ANY, 5000))).isEmpty();
    }

    private Optional<Advice> advise(double perCall, double perItem, boolean usesCpu, Bounds bounds) throws Exception {
        Search search = new Search(
                List.of(1, 2, 4, 8),
                List.of(1, 4, 16, 64, 256, 1024, NONE),
                DEFAULTS,
                bounds,
                (setting, confirming) -> {
                    if (tried.size() >= (confirming ? trials : searchTrials)) {
                        return Optional.empty();
                    }
                    tried.add(setting);
                    double batch =
                            Math.min(Math.min(setting.batchSize(), 65_536), Math.max(50, 30 * perCall) / perItem);
                    double handler = perCall + perItem * batch;
                    double call = handler + 0.01 + 0.0002 * batch;
                    int running = usesCpu ? Math.min(2, setting.parallelism()) : setting.parallelism();
                    return Optional.of(new Measurement(
                            setting,
                            exactly(luck.applyAsDouble(setting) * 1000 * running * batch / call),
                            exactly(2 * call),
                            exactly(2 * call),
                            exactly(memory.applyAsDouble(setting)),
                            batch,
                            handler,
                            handler / call,
                            usesCpu ? running / 2.0 : 0.1));
                });
        search.guided();
        return search.advice();
    }

    private static Spread exactly(double value) {
        return new Spread(value, value, value);
    }
}
