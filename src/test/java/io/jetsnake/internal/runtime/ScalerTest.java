package io.jetsnake.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.spec.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Against a simulated stage, one window a second. A worker does 100 items a second. */
class ScalerTest {
    private final List<Integer> sizes = new ArrayList<>(List.of(1));
    private final List<String> reasons = new ArrayList<>();
    private final Random noise = new Random(1);
    private int fitInMemory = Integer.MAX_VALUE;
    private final Scaler scaler = new Scaler(new Range(1, 64), 6, () -> fitInMemory - workers());
    private double coresPerWorker = 0.01;
    private double mostThroughput = Double.POSITIVE_INFINITY;
    private double backlog;

    @Test
    void aHandlerThatWaitsDoublesUpToTheMaximum() {
        run(20, 1e6);
        assertThat(sizes).containsExactly(1, 2, 4, 8, 16, 32, 64);
        assertThat(reasons).filteredOn(reason -> reason.contains("maximum")).hasSize(1);
    }

    @Test
    void aCpuBoundHandlerStopsAtTheCores() {
        coresPerWorker = 1;
        run(100, 1e6);
        assertThat(sizes).containsExactly(1, 2, 4, 6);
        assertThat(reasons).last().asString().contains("cores");
    }

    @Test
    void aLargeModelStopsAtTheMemory() {
        fitInMemory = 5;
        run(100, 1e6);
        assertThat(sizes).containsExactly(1, 2, 4, 5);
        assertThat(reasons).last().asString().contains("no memory");
    }

    @Test
    void workersThatBringNothingGoAgainAndAreTriedEverLessOften() {
        mostThroughput = 400;
        run(300, 1e6);
        assertThat(sizes).containsExactly(1, 2, 4, 8, 4, 8, 4, 8, 4, 8, 4);
        assertThat(reasons).last().asString().contains("did not raise the throughput", "240 s");
    }

    @Test
    void thePoolFollowsATenfoldStepAndBackWithoutSwinging() {
        run(30, 60);
        run(120, 600);
        assertThat(backlog).isZero();
        assertThat(workers()).isBetween(7, 9);
        run(60, 60);
        assertThat(workers()).isEqualTo(1);
        int peak = sizes.indexOf(Collections.max(sizes));
        assertThat(sizes.subList(0, peak + 1)).isSorted();
        assertThat(sizes.subList(peak, sizes.size())).isSortedAccordingTo(Comparator.reverseOrder());
    }

    @Test
    void regularBurstsSoonKeepTheirWorkers() {
        for (int burst = 0; burst < 20; burst++) {
            sizes.subList(0, burst == 5 ? sizes.size() - 1 : 0).clear();
            run(5, 500);
            run(25, 0);
        }
        assertThat(sizes).allMatch(size -> size >= 5);
    }

    private int workers() {
        return sizes.get(sizes.size() - 1);
    }

    private void run(int seconds, double arriving) {
        for (int i = 0; i < seconds; i++) {
            double capacity = Math.min(100.0 * workers(), mostThroughput) * (0.97 + 0.06 * noise.nextDouble());
            double rate = Math.min(capacity, backlog + arriving);
            backlog += arriving - rate;
            double busy = workers() * rate / capacity;
            scaler.decide(new Demand(workers(), 1, rate, capacity, busy, backlog > 1, busy * coresPerWorker))
                    .ifPresent(decision -> {
                        reasons.add(decision.reason());
                        if (decision.workers() != workers()) {
                            sizes.add(decision.workers());
                        }
                    });
        }
    }
}
