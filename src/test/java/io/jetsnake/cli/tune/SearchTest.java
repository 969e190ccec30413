package io.jetsnake.cli.tune;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search and its advice, on a model of a two-core machine. The benchmark tries them on real handlers. */
class SearchTest {
    private static final Bounds NONE = new Bounds(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

    @ParameterizedTest
    @CsvSource({
        "0,  1,      true,  2, 1,    CORES",
        "0,  5,      false, 8, 1,    HANDLER",
        "20, 0.001,  true,  2, 1024, PER_CALL_OVERHEAD",
        "0,  0.0001, true,  2, 1024, TRANSPORT"
    })
    void findsTheSmallestOfTheBestWithoutTryingEverything(
            double perCall, double perItem, boolean usesCpu, int workers, int batch, Advice.Bottleneck bottleneck)
            throws Exception {
        List<Measurement> tried = search(perCall, perItem, usesCpu, NONE);
        Advice advice = Advice.of(tried, NONE).orElseThrow();
        assertThat(advice.recommended().setting()).isEqualTo(new Candidate(workers, batch));
        assertThat(advice.bottleneck()).isEqualTo(bottleneck);
        assertThat(tried).hasSizeLessThan(14);
    }

    @Test
    void staysWithinTheBounds() throws Exception {
        Bounds bounds = new Bounds(100, 250);
        assertThat(Advice.of(search(20, 0.2, false, bounds), bounds)
                        .orElseThrow()
                        .recommended()
                        .setting())
                .isEqualTo(new Candidate(2, 64));
        Bounds impossible = new Bounds(1, 250);
        assertThat(Advice.of(search(20, 0.2, false, impossible), impossible)).isEmpty();
    }

    private static List<Measurement> search(double perCall, double perItem, boolean usesCpu, Bounds bounds)
            throws Exception {
        Search search = new Search(List.of(1, 2, 4, 8), List.of(1, 4, 16, 64, 256, 1024), bounds, 1000, setting -> {
            double handler = perCall + perItem * setting.batchSize();
            double call = handler + 0.01 + 0.0002 * setting.batchSize();
            int running = usesCpu ? Math.min(2, setting.parallelism()) : setting.parallelism();
            return Optional.of(new Measurement(
                    setting,
                    exactly(1000 * running * setting.batchSize() / call),
                    exactly(2 * call),
                    exactly(2 * call),
                    exactly(100 * setting.parallelism()),
                    setting.batchSize(),
                    handler,
                    handler / call,
                    usesCpu ? running / 2.0 : 0.1));
        });
        search.guided();
        return search.measurements();
    }

    private static Spread exactly(double value) {
        return new Spread(value, value, value);
    }
}
