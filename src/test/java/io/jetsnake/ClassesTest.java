package io.jetsnake;

import static io.jetsnake.support.Crossing.map;
import static io.jetsnake.support.Crossing.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.datamodel.ItemsByTag;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.datamodel.Tag;
import com.hazelcast.jet.datamodel.TimestampedItem;
import com.hazelcast.jet.datamodel.Tuple2;
import com.hazelcast.jet.datamodel.Tuple3;
import com.hazelcast.jet.datamodel.Tuple4;
import com.hazelcast.jet.datamodel.Tuple5;
import com.hazelcast.jet.datamodel.WindowResult;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.WindowDefinition;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which parts of a Java object reach Python, and how a result is built. */
class ClassesTest extends WithProject {
    record OfJet(
            Tuple2<String, Integer> two,
            Tuple3<Integer, Short, String> three,
            Tuple4<Long, Long, Long, Float> four,
            Tuple5<Byte, Byte, Byte, Byte, Byte> five,
            WindowResult<Integer> window,
            KeyedWindowResult<String, Integer> keyed,
            TimestampedItem<String> stamped,
            Tag<String> tag,
            ItemsByTag byTag) {}

    record Ordinary(Instant now, Date date, Timestamp stamp, java.sql.Date day, Time time, Currency currency) {}

    record Link(String name, List<URI> targets) {}

    record Queued(ArrayDeque<Verdict> verdicts) {}

    record Verdict(int id, String reason) {}

    public static class Payment {
        private final long amount;

        public Payment(long amount) {
            this.amount = amount;
        }

        public long amount() {
            return amount;
        }

        public boolean isLarge() {
            return amount > 100;
        }
    }

    public static class Secretive {
        private final long cents;

        Secretive(long cents) {
            this.cents = cents;
        }

        public boolean isLarge() {
            return cents > 100;
        }
    }

    /** Its one property has the type of its field, and nothing else to do with it. */
    public static class Decoy {
        private String secret = "s";

        public String getName() {
            return secret.repeat(2);
        }

        public void setName(String name) {
            secret += name;
        }
    }

    public static class Flag {
        private boolean isFraud;

        public boolean isFraud() {
            return isFraud;
        }
    }

    /** Its parameters have no names at run time, and the two have changed places. */
    public static class Swapped {
        private final String from;
        private final String to;

        public Swapped(String to, String from) {
            this.from = from;
            this.to = to;
        }

        public String getFrom() {
            return from;
        }

        public String getTo() {
            return to;
        }
    }

    @Test
    void aWindowsResultArrivesWholeAndAKeyedOneStillUnpacks() {
        var config = project.each("repr(item if type(item) is dict else (*item, item.start, item.end))");
        List<String> seen = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        var events = pipeline.readFrom(TestSources.items(11L, 12L)).addTimestamps(time -> time, 0);
        events.window(WindowDefinition.tumbling(10))
                .aggregate(AggregateOperations.counting())
                .apply(PythonTransforms.mapUsingPython(config, String.class))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(seen));
        events.groupingKey(time -> "k")
                .window(WindowDefinition.tumbling(10))
                .aggregate(AggregateOperations.counting())
                .apply(PythonTransforms.mapUsingPython(config, String.class))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(seen));

        Jobs.member().getJet().newJob(pipeline).join();

        assertThat(seen)
                .containsExactlyInAnyOrder("{'start': 10, 'end': 20, 'result': 2, 'early': False}", "('k', 2, 10, 20)");
    }

    @Test
    void jetsDataModelComesBackEqual() {
        OfJet all = new OfJet(
                Tuple2.tuple2("a", null),
                Tuple3.tuple3(1, (short) 2, "c"),
                Tuple4.tuple4(1L, 2L, 3L, 0.1f),
                Tuple5.tuple5((byte) 1, (byte) 2, (byte) 3, (byte) 4, (byte) 5),
                new WindowResult<>(10, 20, 3, true),
                new KeyedWindowResult<>(10, 20, "k", 3, true),
                new TimestampedItem<>(5, "x"),
                Tag.tag(4),
                ItemsByTag.itemsByTag(Tag.tag0(), "a", Tag.tag2(), 7L));

        assertThat(map(project.each("item"), List.of(all), OfJet.class)).containsExactly(all);
    }

    @Test
    void ordinaryTypesComeBackEqual() {
        Instant now = Instant.now().with(java.time.temporal.ChronoField.NANO_OF_SECOND, 123_456_789);
        Ordinary all = new Ordinary(
                now,
                new Date(1_700_000_000_123L),
                Timestamp.from(now),
                java.sql.Date.valueOf(LocalDate.of(2024, 2, 29)),
                Time.valueOf("23:59:58"),
                Currency.getInstance("CHF"));

        assertThat(map(project.each("item"), List.of(all), Ordinary.class)).containsExactly(all);
        assertThat(map(
                        project.each("f\"{isinstance(item, __import__('datetime').datetime)} {item.nanosecond}\""),
                        List.of(now),
                        String.class))
                .containsExactly("True 789");
    }

    @Test
    void aFluentAccessorCountsAndHiddenDataIsRefusedWithARemedyThatWorks() {
        List<Object> items = List.of(new Payment(500), new Secretive(500));

        List<Object> seen = outcomes(project.each("repr(item)"), items, String.class);

        assertThat(seen.get(0)).isEqualTo("{'amount': 500, 'large': True}");
        assertThat(seen.get(1)).asString().contains("field 'cents'", "no public getter", "addConverter");
        assertThat(map(
                        project.each("repr(item)").addConverter(Secretive.class, each -> each.cents),
                        items,
                        String.class))
                .endsWith("500");
        assertThat(map(project.each("item"), List.of(new Payment(500)), Payment.class))
                .map(Payment::amount)
                .containsExactly(500L);
    }

    @Test
    void aGetterOfTheSameTypeDoesNotHideALostField() {
        assertThat(outcomes(project.each("repr(item)"), List.of(new Decoy()), String.class))
                .singleElement()
                .asString()
                .contains("secret'", "no public getter");
    }

    @Test
    void aFieldWithOnlyAGetterIsSetUnderEitherName() {
        assertThat(map(project.each("{item: True}"), List.of("fraud", "isFraud"), Flag.class))
                .map(Flag::isFraud)
                .containsExactly(true, true);
    }

    @Test
    void aConstructorThatPutsValuesElsewhereIsFoundOut() {
        assertThat(outcomes(project.each("item"), List.of(new Swapped("b", "a")), Swapped.class))
                .singleElement()
                .asString()
                .contains("field 'from'", "does not give back the value");
    }

    @Test
    void aConverterAppliesWithinOtherValuesBothWays() {
        var config = project.each("dict(item, targets=[each + '/x' for each in item['targets']])")
                .addConverter(URI.class, String.class, URI::toString, URI::create);

        assertThat(map(config, List.of(new Link("a", List.of(URI.create("b")))), Link.class))
                .containsExactly(new Link("a", List.of(URI.create("b/x"))));
    }

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"})
    void aConverterOfAGenericClassKeepsTheTypeOfItsElements() {
        var config = project.each("item")
                .addConverter(ArrayDeque.class, List.class, each -> new ArrayList(each), each -> new ArrayDeque(each));
        Queued queued = new Queued(new ArrayDeque<>(List.of(new Verdict(1, "r"))));

        assertThat(map(config, List.of(queued), Queued.class).get(0).verdicts()).containsExactly(new Verdict(1, "r"));
    }

    @Test
    void lenientResultsMayOmitNullableFieldsAndCarryUnknownOnes() {
        List<String> results = List.of("dict(id=1)", "dict(id=2, reason='r', extra=0)", "dict(reason='r')");

        assertThat(outcomes(project.each("eval(item)"), results, Verdict.class))
                .map(String::valueOf)
                .satisfiesExactly(
                        first -> assertThat(first).contains("field 'reason'", "setLenientResults"),
                        second -> assertThat(second).contains("field 'extra'", "setLenientResults"),
                        third -> assertThat(third).contains("field 'id': it is missing"));
        assertThat(outcomes(project.each("eval(item)").setLenientResults(true), results, Verdict.class))
                .startsWith(new Verdict(1, null), new Verdict(2, "r"))
                .last()
                .asString()
                .contains("field 'id': it is missing");
    }
}
