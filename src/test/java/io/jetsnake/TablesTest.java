package io.jetsnake;

import static io.jetsnake.support.Crossing.map;
import static io.jetsnake.support.Crossing.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler of tables sees a row in the same way, and gives it the same result, whatever batch it falls into. */
class TablesTest extends WithProject {
    record Reading(Double x) {}

    record Mixed(Map<String, Integer> counts, ZonedDateTime when, float ratio) {}

    record Numbers(byte b, short s, int i, long l, float f, double d) {
        @Override
        public long l() {
            if (l == 13) {
                throw new IllegalStateException("unlucky");
            }
            return l;
        }
    }

    public static class Wine {
        private final int acidity = Integer.parseInt("7");
        private final int pH = Integer.parseInt("3");
        private final int alcohol = Integer.parseInt("12");

        public int getAcidity() {
            return acidity;
        }

        public int getPH() {
            return pH;
        }

        public int getAlcohol() {
            return alcohol;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void aNullAloneInItsBatchKeepsItsColumnsType(int batchSize) {
        var config = handler("pandas", "table.assign(x=np.log1p(table.x))", batchSize);
        List<Reading> readings = List.of(new Reading(null), new Reading(0.0), new Reading(null));

        assertThat(map(config, readings, Reading.class)).isEqualTo(readings);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100})
    void arrowGivesNoRowItsNeighboursKeysOrZoneAndKeepsSinglePrecision(int batchSize) {
        List<Mixed> rows = List.of(
                new Mixed(Map.of("a", 1), Instant.EPOCH.atZone(ZoneId.of("Europe/Oslo")), 0.1f),
                new Mixed(Map.of("b", 2), Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo")), 0.2f));
        var config = handler("arrow", "table if table['ratio'].type == 'float' else None", batchSize);

        assertThat(map(config, rows, Mixed.class)).isEqualTo(rows);
    }

    @Test
    void aBeansColumnsAreInTheOrderOfItsFields() {
        assertThat(map(handler("numpy", "table", 100), List.of(new Wine()), int[].class))
                .containsExactly(new int[] {7, 3, 12});
    }

    @Test
    void allWorkersAgreeOnTheOrderOfAMapsColumns() {
        List<Map<String, Integer>> people = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            Map<String, Integer> person = new LinkedHashMap<>();
            (i % 2 == 0 ? List.of("age", "income") : List.of("income", "age"))
                    .forEach(key -> person.put(key, key.length()));
            people.add(person);
        }
        var config = handler("pandas", "table.iloc[:, 0]", 1);

        List<Integer> first = Jobs.run(
                Jobs.member(),
                people,
                stage -> stage.rebalance()
                        .apply(PythonTransforms.mapUsingPythonBatch(config, Integer.class))
                        .setLocalParallelism(2));

        assertThat(first).hasSize(100).containsOnly(first.get(0));
    }

    @Test
    void sortedRowsGetTheirOwnResults() {
        List<Reading> readings = Stream.of(3.0, 1.0, 2.0).map(Reading::new).toList();
        var config = handler("pandas", "table.sort_values('x').x * 10", 100).setLingerTime(Duration.ofMillis(200));

        assertThat(outcomes(config, readings, Double.class)).containsExactly(30.0, 10.0, 20.0);
    }

    private PythonServiceConfig handler(String library, String expression, int batchSize) {
        return project.handler(
                        "import jetsnake, numpy as np\n@jetsnake.%s_batch\ndef transform_list(table):\n    return %s\n"
                                .formatted(library, expression))
                .setPythonExecutable(Shell.TOOLS + "/bin/python")
                .setMaxBatchSize(batchSize);
    }

    @Test
    void everyKindOfNumberKeepsItsBitsAndABadRecordLeavesNoTrace() {
        Numbers extreme =
                new Numbers(Byte.MIN_VALUE, Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, -0f, Double.NaN);
        Numbers bad = new Numbers((byte) 1, (short) 1, 1, 13, 1, 1);
        Numbers usual = new Numbers((byte) 1, (short) 2, 3, Long.MAX_VALUE, 0.1f, Double.MIN_VALUE);
        var config = handler("arrow", "table", 100).setLingerTime(Duration.ofMillis(200));
        List<Object> found = outcomes(config, List.of(bad, extreme, bad, usual), Numbers.class);
        assertThat(List.of(found.get(1), found.get(3))).containsExactly(extreme, usual);
        assertThat(List.of(found.get(0), found.get(2)))
                .allMatch(message -> message.toString().contains("unlucky"));
    }

    /** They take the small slots of the shared memory, the large ones and the socket, and a bad one splits its batch. */
    @Test
    void largeArraysOfAnySizeComeBackWhole() {
        Random random = new Random(0);
        List<float[]> images = new ArrayList<>();
        for (int length : new int[] {5000, 150_528, 3, 5000, 1_500_000, 70_000}) {
            for (int copies = length > 1_000_000 ? 2 : 25; copies > 0; copies--) {
                float[] image = new float[length];
                IntStream.range(0, length).forEach(index -> image[index] = random.nextFloat());
                images.add(image);
            }
        }
        images.get(30)[0] = -1;
        var config = handler("numpy", "np.negative(table, out=table) if table.min() >= 0 else 1 // 0", 100);
        List<Object> found = new ArrayList<>(outcomes(config, images, float[].class));
        assertThat(found.remove(30).toString()).contains("by zero");
        images.remove(30);
        images.forEach(image -> IntStream.range(0, image.length).forEach(index -> image[index] = -image[index]));
        assertThat(Arrays.deepEquals(found.toArray(), images.toArray())).isTrue();
    }
}
