package io.jetsnake;

import static io.jetsnake.PythonTransforms.tryMapUsingPythonBatch;
import static io.jetsnake.support.Crossing.map;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table in {@code docs/java/values.md}, through a real worker. */
class ValuesTest extends WithProject {
    record Numbers(
            boolean flag, byte b, short s, int i, long l, float f, double d, BigInteger big, BigDecimal decimal) {}

    record Times(
            Instant instant,
            LocalDate date,
            LocalTime time,
            LocalDateTime local,
            OffsetDateTime offset,
            OffsetTime offsetTime,
            ZonedDateTime zoned,
            Duration duration,
            Period period) {}

    record Buffers(
            byte[] bytes,
            boolean[] flags,
            char[] chars,
            short[] shorts,
            int[] ints,
            long[] longs,
            float[] floats,
            double[][] matrix) {}

    record Box<T>(T content) {}

    record Everything(
            Numbers numbers,
            Times times,
            Buffers buffers,
            String text,
            char letter,
            Integer absent,
            UUID id,
            DayOfWeek day,
            Optional<String> maybe,
            List<Box<Short>> list,
            Set<Integer> set,
            Map<UUID, Bean> map,
            Map.Entry<String, Float> entry,
            HazelcastJsonValue json,
            Bean[] beans) {}

    record Point(int x, float y) {}

    static class Fragile {
        public SortedSet<Object> sorted;
        private final double score = Double.parseDouble("0");

        public double getScore() {
            return score;
        }
    }

    static class Bean {
        public long counter;
        private String name;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public boolean isNamed() {
            return name != null;
        }

        @Override
        public String toString() {
            return counter + " " + name;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "@jetsnake.per_item", "@jetsnake.pandas_batch", "@jetsnake.polars_batch"})
    void randomValuesOfEveryTypeComeBackUnchanged(String decorator) {
        Random random = new Random(1);
        List<Everything> values = Stream.generate(() -> everything(random, decorator.endsWith("_batch")))
                .limit(200)
                .toList();
        var config = project.handler(
                        "import jetsnake\n" + decorator + "\ndef transform_list(items):\n    return items\n")
                .setPythonExecutable(Shell.TOOLS + "/bin/python");
        List<Everything> results = map(config, values, Everything.class);
        assertThat(results)
                .map(ValuesTest::comparable)
                .isEqualTo(values.stream().map(ValuesTest::comparable).toList());
    }

    @Test
    void javaValuesArriveAsTheirNaturalPythonOnes() {
        Bean bean = new Bean();
        bean.setName("n");
        Map<Object, String> expected = new LinkedHashMap<>();
        expected.put(Arrays.asList(null, true, (byte) 1, 2L, 0.5f, 'c'), "[None, True, 1, 2, 0.5, 'c']");
        expected.put(new BigDecimal("1.10"), "Decimal('1.10')");
        expected.put(new byte[] {-1}, "b'\\xff'");
        expected.put(new float[] {1.5f}, "array('f', [1.5])");
        expected.put(LocalDate.of(2020, 2, 29), "datetime.date(2020, 2, 29)");
        expected.put(Instant.EPOCH, "datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)");
        expected.put(Duration.ofMillis(1500), "datetime.timedelta(seconds=1, microseconds=500000)");
        expected.put(new UUID(0, 1), "UUID('00000000-0000-0000-0000-000000000001')");
        expected.put(DayOfWeek.MONDAY, "'MONDAY'");
        expected.put(Map.entry("k", Map.of(1, Set.of(2))), "('k', {1: [2]})");
        expected.put(new Point(1, 2), "{'x': 1, 'y': 2.0}");
        expected.put(bean, "{'counter': 0, 'name': 'n', 'named': True}");
        expected.put(new HazelcastJsonValue("{\"a\": [1, null]}"), "{'a': [1, None]}");
        expected.put(GenericRecordBuilder.compact("t").setInt32("n", 1).build(), "{'n': 1}");
        assertThat(map(project.each("repr(item)"), new ArrayList<>(expected.keySet()), String.class))
                .containsExactlyElementsOf(expected.values());
    }

    @Test
    void dataclassesNamedTuplesEnumsAndNumpyValuesComeBack() {
        assertThat(evaluate(
                        Point.class,
                        "Data(1, 2.5)",
                        "Pair(1, 2.5)",
                        "OrderedDict(x=np.int8(1), y=np.float32(2.5))",
                        "dict(x=1.0, y=Decimal('2.5'))"))
                .map(PythonResult::value)
                .containsOnly(new Point(1, 2.5f));
        assertThat(evaluate(
                        double[].class,
                        "np.array([1, 2])",
                        "np.arange(4.0)[1:3]",
                        "np.array([1, 2], '>f4')",
                        "(1, 2.0)",
                        "pd.Series([1, 2])"))
                .allSatisfy(result -> assertThat(result.value()).containsExactly(1, 2));
        assertThat(evaluate(DayOfWeek.class, "Day.MONDAY", "'MONDAY'"))
                .map(PythonResult::value)
                .containsOnly(DayOfWeek.MONDAY);
        assertThat(evaluate(
                        Object.class,
                        "np.bool_(True)",
                        "np.str_('a')",
                        "[pd.NA, pd.NaT, {2**70}]",
                        "np.datetime64(1, 'ns')",
                        "pd.Timestamp(1, tz='UTC')"))
                .map(PythonResult::value)
                .containsExactly(
                        true,
                        "a",
                        Arrays.asList(null, null, List.of(BigInteger.TWO.pow(70))),
                        LocalDateTime.of(1970, 1, 1, 0, 0, 0, 1),
                        OffsetDateTime.of(1970, 1, 1, 0, 0, 0, 1, ZoneOffset.UTC));
    }

    @Test
    void aDeclaredFloatRoundsAndRefusesOnlyOverflow() {
        assertThat(evaluate(Point.class, "dict(x=0, y=0.1)", "dict(x=0, y=2**24 + 1)", "dict(x=0, y=float('inf'))"))
                .map(result -> result.value().y())
                .containsExactly(0.1f, 16_777_216f, Float.POSITIVE_INFINITY);
        assertThat(evaluate(float[].class, "np.array([0.1, 1e-60])", "[0.1, 0]", "np.array([0, 1e39])"))
                .map(result -> result.isFailure() ? "refused" : Arrays.toString(result.value()))
                .containsExactly("[0.1, 0.0]", "[0.1, 0.0]", "refused");
    }

    @Test
    void numpyWrapsAPrimitiveArrayWithoutACopy() {
        var config = project.each("__import__('numpy').asarray(item).ctypes.data == item.buffer_info()[0]");
        assertThat(map(config.setPythonExecutable(Shell.TOOLS + "/bin/python"), List.of(new float[384]), Boolean.class))
                .containsExactly(true);
    }

    @Test
    void aGenericRecordKeepsItsSchemaOrGetsOneFromItsValues() {
        GenericRecord inner =
                GenericRecordBuilder.compact("inner").setInt8("b", (byte) 1).build();
        GenericRecord record = GenericRecordBuilder.compact("outer")
                .setNullableInt32("absent", null)
                .setArrayOfFloat32("vector", new float[] {0.1f})
                .setGenericRecord("inner", inner)
                .setArrayOfGenericRecord("inners", new GenericRecord[] {inner})
                .build();
        assertThat(map(project.each("item"), List.of(record), GenericRecord.class))
                .containsExactly(record);
        GenericRecord made = map(
                        project.each("dict(n=1, tags=['a'], nested=dict(x=[1, 2.5]))"),
                        List.of("a"),
                        GenericRecord.class)
                .get(0);
        assertThat(made.getInt64("n")).isOne();
        assertThat(made.getArrayOfString("tags")).containsExactly("a");
        assertThat(made.getGenericRecord("nested").getArrayOfFloat64("x")).containsExactly(1, 2.5);
    }

    @Test
    void aResultIsNeverNarrowedOrRoundedAndAMismatchNamesItsField() {
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("dict(x=2**31, y=0)", "field 'x': Integer cannot hold 2147483648 exactly");
        expected.put("dict(x=0.5, y=0)", "field 'x': Integer cannot hold 0.5 exactly");
        expected.put("dict(x=0, y=1e39)", "field 'y': 1.0E39 is too large for a float");
        expected.put("dict(x=True, y=0)", "field 'x': expected Integer, but got the bool true");
        expected.put("dict(x='1', y=0)", "field 'x': expected Integer, but got the str '1'");
        expected.put("dict(x=None, y=0)", "field 'x': expected int, but got None");
        expected.put("dict(x=0)", "field 'y': it is missing");
        expected.put("dict(x=0, y=0, z=0)", "field 'z': Point has no such field");
        expected.put("dict(x=object(), y=0)", "field 'x': a value of type object has no Java counterpart");
        expected.put("dict(x=int, y=0)", "field 'x': the class or function builtins.int has no Java counterpart");
        expected.put("dict(x=lambda: 0, y=0)", "cannot cross to Java");
        expected.put("None", "it is None");
        List<PythonResult<String, Point>> results =
                evaluate(Point.class, expected.keySet().toArray(String[]::new));
        assertThat(results).hasSameSizeAs(expected.keySet()).allSatisfy(result -> {
            assertThat(result.error().kind()).isEqualTo(PythonError.Kind.INVALID_VALUE);
            assertThat(result.error().message()).contains(expected.get(result.input()));
        });
    }

    @Test
    void aMismatchInAPlainMapFailsTheJobNamingTheItemAndTheField() {
        assertThat(Assertions.catchThrowable(
                        () -> map(project.each("[item, {'x': [0, 1j]}]"), List.of(42), Object.class)))
                .hasMessageContainingAll("at index 0, for the input 42", "field '[1].x[1]'", "type complex");
    }

    @Test
    void anInputThatPythonWouldChangeIsRefusedNamingItsField() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(new Box<>(cycle));
        Map<Object, Object> colliding = new HashMap<>(Map.of(1, "a", 1.0, "b"));
        List<Object> inputs = List.of(
                new Box<>(List.of(new java.sql.Date(1))),
                LocalDate.of(10_000, 1, 1),
                new Box<>(new Object()),
                colliding,
                Map.of(List.of(), 1),
                cycle,
                new Box<>("x".repeat(2000)),
                new HazelcastJsonValue("{oops"),
                "fine");
        List<PythonResult<Object, String>> results = Jobs.run(
                Jobs.member(),
                inputs,
                stage -> stage.apply(tryMapUsingPythonBatch(project.each("'ok'").setMaxItemSize(1000), String.class))
                        .setLocalParallelism(1));
        List<String> expected = List.of(
                "field 'content[0]': this java.sql.Date holds the moment",
                "outside the years 1 to 9999",
                "field 'content': java.lang.Object has no Python counterpart",
                "take this key and another",
                "cannot be the key of a dict",
                "nested more than 100 levels deep",
                "over the limit of 1000 bytes",
                "does not hold valid JSON");
        for (int i = 0; i < expected.size(); i++) {
            assertThat(results.get(i).error().message()).contains(expected.get(i));
        }
        assertThat(results.get(expected.size()).value()).isEqualTo("ok");
    }

    @Test
    void aBeanOrASortedSetThatWouldLoseAValueIsAMismatch() {
        assertThat(evaluate(
                        Fragile.class, "dict(score=0.9)", "dict(sorted=[1, 'a'])", "dict(score=0.0, sorted=[2, 1])"))
                .map(result -> result.isFailure()
                        ? result.error().message().replaceAll(".*(field '[^']*').*", "$1")
                        : result.value().sorted.toString())
                .containsExactly("field 'score'", "field 'sorted[1]'", "[1, 2]");
    }

    @Test
    void nestingIsLimitedToAHundredLevels() {
        assertThat(evaluate(Object.class, "nested(100)", "nested(101)", "nested(100_000)"))
                .map(PythonResult::isFailure)
                .containsExactly(false, true, true);
    }

    private <R> List<PythonResult<String, R>> evaluate(Class<R> type, String... expressions) {
        var config = project.handler("""
                import dataclasses, enum, functools, numpy as np, pandas as pd
                from collections import OrderedDict, namedtuple
                from decimal import Decimal
                Data = dataclasses.make_dataclass('Data', ['x', 'y'])
                Pair = namedtuple('Pair', 'x y')
                Day = enum.Enum('Day', 'MONDAY')
                def nested(depth): return functools.reduce(lambda inner, _: [inner], range(depth), 0)
                def transform_list(items): return [eval(item) for item in items]
                """);
        config.setPythonExecutable(Shell.TOOLS + "/bin/python");
        return Jobs.run(
                Jobs.member(),
                List.of(expressions),
                stage -> stage.apply(tryMapUsingPythonBatch(config, type)).setLocalParallelism(1));
    }

    /** @param wellFormed whether text is free of unpaired surrogates, which the libraries of tables refuse */
    private static Everything everything(Random random, boolean wellFormed) {
        int codePoints = wellFormed ? Character.MIN_SURROGATE : 0x11000;
        Bean bean = new Bean();
        bean.counter = random.nextLong() >> random.nextInt(64);
        bean.setName(random.nextBoolean() ? null : text(random, codePoints));
        BigInteger big =
                new BigInteger(random.nextInt(3000), random).multiply(BigInteger.valueOf(random.nextInt(3) - 1));
        double real = List.of(random.nextGaussian(), -0.0, Double.MIN_VALUE, Double.NEGATIVE_INFINITY, 1e300)
                .get(random.nextInt(5));
        Numbers numbers = new Numbers(
                random.nextBoolean(),
                (byte) random.nextInt(),
                (short) random.nextInt(),
                random.nextInt(),
                random.nextLong(),
                random.nextFloat(),
                real,
                big,
                new BigDecimal(big, random.nextInt(60) - 30));
        // The first of these is in the hour that Oslo's clocks show twice.
        Instant instant = Instant.ofEpochSecond(
                random.nextBoolean() ? 1_603_584_000L + random.nextInt(7200) : random.nextInt(2_000_000_000),
                random.nextBoolean() ? 1000L * random.nextInt(1_000_000) : random.nextInt(1_000_000_000));
        OffsetDateTime offset = instant.atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(100_000) - 50_000));
        Times times = new Times(
                instant,
                offset.toLocalDate(),
                offset.toLocalTime(),
                offset.toLocalDateTime(),
                offset,
                offset.toOffsetTime(),
                instant.atZone(ZoneId.of("Europe/Oslo")),
                Duration.ofNanos(random.nextLong() >> 2),
                Period.ofDays(random.nextInt()));
        int length = random.nextInt(4);
        Buffers buffers = new Buffers(
                big.toByteArray(),
                new boolean[] {true, false},
                text(random, codePoints).toCharArray(),
                new short[] {numbers.s},
                random.ints(length).toArray(),
                random.longs(length).toArray(),
                new float[] {numbers.f},
                new double[][] {random.doubles(length).toArray(), {}});
        UUID id = new UUID(random.nextLong(), random.nextLong());
        return new Everything(
                numbers,
                times,
                buffers,
                text(random, codePoints),
                (char) random.nextInt(codePoints),
                random.nextBoolean() ? null : length,
                id,
                DayOfWeek.of(1 + random.nextInt(7)),
                Optional.ofNullable(bean.getName()),
                List.of(new Box<>(numbers.s), new Box<>(null)),
                random.ints(length).boxed().collect(Collectors.toSet()),
                Map.of(id, bean),
                Map.entry(text(random, codePoints), numbers.f),
                new HazelcastJsonValue("{\"é\\\"\\u0001\":[" + numbers.l + ",null,true,0.5]}"),
                new Bean[] {bean, null});
    }

    /** Records compare their arrays by identity, so those are spelled out. */
    private static List<Object> comparable(Everything value) {
        Buffers b = value.buffers;
        Object[] arrays = {b.bytes, b.flags, b.chars, b.shorts, b.ints, b.longs, b.floats, b.matrix, value.beans};
        return Arrays.asList(
                value.numbers,
                value.times,
                Arrays.deepToString(arrays),
                value.text,
                value.letter,
                value.absent,
                value.id,
                value.day,
                value.maybe,
                value.list,
                value.set,
                value.map.toString(),
                value.entry,
                value.json);
    }

    private static String text(Random random, int codePoints) {
        return random.ints(random.nextInt(6), 0, codePoints)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }
}
