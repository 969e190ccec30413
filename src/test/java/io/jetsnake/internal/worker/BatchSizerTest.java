package io.jetsnake.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds the sizer the times of made-up handlers, each up to a fifth longer by chance. */
class BatchSizerTest {
    private static final Duration DEFAULT = Duration.ofSeconds(3);

    private Random random;

    @ParameterizedTest(name = "{0} ms a call and {1} ms an item, target {2} ms")
    @CsvSource({
        "0.01, 0.0001, 3000, 10000, 65536",
        "3,    0.003,  3000, 15000, 65536",
        "3,    0.003,  60,   4000,  7000",
        "0,    50,     3000, 1,     12",
        "0,    5000,   3000, 1,     2",
        "1,    2,      3000, 15,    40",
        "20,   0.6,    3000, 700,   1700",
        "100,  0.01,   3000, 50000, 65536",
        "2000, 1,      3000, 700,   5000"
    })
    void theSizeSettlesWhereTheCostsPutIt(double perCall, double perItem, long target, int least, int most) {
        for (int seed = 0; seed < 50; seed++) {
            random = new Random(seed);
            BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, Duration.ofMillis(target), null);
            call(sizer, perCall + (seed % 2) * 3000, perItem); // Half of them load something in their first call.
            assertThat(settle(sizer, perCall, perItem)).as("seed " + seed).isBetween(least, most);
        }
    }

    @Test
    void itFollowsAHandlerThatChanges() {
        random = new Random(0);
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        assertThat(settle(sizer, 1, 0.01)).isGreaterThan(3000);
        assertThat(settle(sizer, 1, 100)).isLessThan(10);
        assertThat(settle(sizer, 1, 0.01)).isGreaterThan(3000);
        assertThat(settle(sizer, 500, 0.01)).isGreaterThan(3000);
    }

    @Test
    void theUsersMaximumAlwaysHolds() {
        random = new Random(0);
        for (int max : new int[] {1, 2, 7, 100}) {
            BatchSizer sizer = new BatchSizer(max, DEFAULT, null);
            for (int i = 0; i < 500; i++) {
                assertThat(sizer.count()).isBetween(1, max);
                call(sizer, Math.pow(10, random.nextInt(6) - 2), Math.pow(10, random.nextInt(6) - 4));
            }
        }
    }

    @Test
    void onlyACostlyCallEarnsBatchesThatOutgrowTheCache() {
        random = new Random(0);
        BatchSizer cheap = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        BatchSizer costly = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        settle(cheap, 0.01, 0.001);
        settle(costly, 3, 0.001);
        assertThat(List.of(cheap.bytes(9), costly.bytes(9))).containsExactly(96 << 10, 4 << 20);
    }

    @Test
    void aSlowStartDoesNotKeepBatchesOfLargeItemsOutOfTheCache() {
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        List<Integer> sizes = new ArrayList<>();
        for (int call = 0; call < 30; call++) {
            int items = 1;
            while (items < sizer.count() && (call == 0 || items * 100_000 < sizer.bytes(items))) {
                items++;
            }
            sizes.add(items);
            sizer.sent(items, items * 100_000L);
            sizer.learn(items, (call < 2 ? 3_000_000 : 20_000) + items * 50_000L, 0);
        }
        assertThat(Collections.max(sizes)).isGreaterThan(30);
        assertThat(sizes.subList(15, 30)).allMatch(items -> items <= 2);
    }

    @Test
    void itemsThatFillABatchAloneAreStillTriedTogether() {
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        int items = 0;
        for (int call = 0; call < 10; call++) {
            items = 1;
            while (items < sizer.count() && items * 150_000 < sizer.bytes(items)) {
                items++;
            }
            sizer.learn(items, 20_000_000 + items * 1_000_000L, 0);
        }
        assertThat(items).isGreaterThan(20);
    }

    @ParameterizedTest
    @CsvSource({"50, 1", "300, 0.1", "0, 50"})
    void noBatchGrowsIntoTheCallTimeout(double perCall, double perItem) {
        random = new Random(0);
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, Duration.ofMillis(500));
        for (int i = 0; i < 200; i++) {
            assertThat(perCall + perItem * sizer.count()).isLessThan(500);
            call(sizer, perCall, perItem);
        }
    }

    @ParameterizedTest
    @CsvSource({"200000, 41", "50000000, 1"})
    void largeResultsBoundTheBatchWhateverTheCallCosts(long resultSize, int most) {
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        for (int call = 0; call < 100; call++) {
            int count = sizer.count();
            sizer.learn(count, 10_000_000 + count * 1000L, count * resultSize);
            assertThat(sizer.count()).isBetween(1, most);
        }
        assertThat(sizer.count()).isEqualTo(most);
    }

    @Test
    void aSizeThatLostItsWorkerIsAvoidedForAWhile() {
        random = new Random(0);
        BatchSizer sizer = new BatchSizer(Integer.MAX_VALUE, DEFAULT, null);
        sizer.forget(2000);

        assertThat(sizer.count()).isEqualTo(1);
        assertThat(settle(sizer, 3, 0.003)).isEqualTo(1000);
        IntStream.range(0, 10).forEach(round -> settle(sizer, 3, 0.003));
        assertThat(sizer.count()).isGreaterThan(15_000);
    }

    private int settle(BatchSizer sizer, double perCall, double perItem) {
        for (int i = 0; i < 40; i++) {
            call(sizer, perCall, perItem);
        }
        return sizer.count();
    }

    private void call(BatchSizer sizer, double perCall, double perItem) {
        int count = sizer.count();
        sizer.sent(count, 0);
        sizer.learn(count, (long) ((perCall + perItem * count) * 1e6 * (1 + random.nextDouble() / 5)), 10L * count);
    }
}
