package io.jetsnake.internal.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecentTimesTest {
    @Test
    void aDurationCountsForAtLeastHalfAMinuteAndNotAfterTwoTurns() {
        RecentTimes times = new RecentTimes();
        long start = System.nanoTime();
        times.add(1_024_000, 10, start);
        List<Long> worst = new ArrayList<>();
        for (int second : List.of(20, 40, 60, 80)) {
            times.add(8_000, 10, start + SECONDS.toNanos(second));
            Map<String, Long> metrics = new HashMap<>();
            times.putInto(metrics, "t");
            worst.add(metrics.get("tP99"));
        }
        assertThat(worst).containsExactly(1024L, 1024L, 1024L, 8L);
    }
}
