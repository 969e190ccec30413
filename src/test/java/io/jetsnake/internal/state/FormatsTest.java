package io.jetsnake.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.jet.datamodel.Tuple2;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.support.Stored;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The bytes that snapshots hold. */
class FormatsTest {
    record Pair(int b, long a) {}

    enum Letter {
        a
    }

    private final KeyWriter writer = new KeyWriter(Conversions.DEFAULT);

    @Test
    void keysHaveTheBytesThatPythonGivesThem() throws IOException {
        Map<?, ?> fixture = new ObjectMapper()
                .readValue(Stored.FIXTURES.resolve("keys-1.json").toFile(), Map.class);
        LocalDateTime midnight = LocalDate.of(2024, 1, 1).atStartOfDay();
        Map<String, List<Object>> equal = Map.ofEntries(
                Map.entry(
                        "one",
                        List.of(
                                1,
                                1L,
                                (byte) 1,
                                1.0,
                                1f,
                                true,
                                BigInteger.ONE,
                                new BigDecimal("1.00"),
                                Optional.of(1))),
                Map.entry("zero", List.of(0, -0.0, false, new BigDecimal("0E+3"))),
                Map.entry("half", List.of(0.5, new BigDecimal("0.50"))),
                Map.entry("tenth", List.of(0.1)),
                Map.entry("exact tenth", List.of(new BigDecimal("0.1"))),
                Map.entry("text", List.of("1", '1', new StringBuilder("1"))),
                Map.entry("bytes", List.of(new byte[] {'1'})),
                Map.entry(
                        "pair",
                        List.of(List.of("a", "b"), Map.entry("a", "b"), Tuple2.tuple2(Letter.a, "b"), new String[] {
                            "a", "b"
                        })),
                Map.entry("joined", List.of(List.of("ab"))),
                Map.entry("set", List.of(new TreeSet<>(List.of("a", "b")).descendingSet())),
                Map.entry("dict", List.of(Map.of("a", 1, "b", 2), new Pair(2, 1))),
                Map.entry("day", List.of(midnight.toLocalDate())),
                Map.entry("naive", List.of(midnight)),
                Map.entry(
                        "moment",
                        List.of(
                                midnight.toInstant(ZoneOffset.UTC),
                                midnight.plusHours(2).atOffset(ZoneOffset.ofHours(2)))),
                Map.entry("span", List.of(Duration.ofDays(1))),
                Map.entry("uuid", List.of(new UUID(0, 1))));
        equal.forEach((name, keys) -> assertThat(keys)
                .allSatisfy(key ->
                        assertThat(new String(writer.canonical(key), UTF_8)).isEqualTo(fixture.get(name))));
    }

    @Test
    void whatCannotBeAKeyIsRefused() {
        assertThatThrownBy(() -> writer.canonical(Optional.empty())).hasMessage("it is null");
        assertThatThrownBy(() -> writer.canonical(new int[0])).hasMessageContaining("int[] cannot be a key");
        assertThatThrownBy(() -> writer.canonical(Collections.nCopies(1 << 30, "a")))
                .hasMessageContaining("over the limit of 65536 bytes");
    }

    @Test
    void aLaterFormatIsRefused() {
        assertThatThrownBy(() -> SnapshotFormat.readInto(new StateTable(0, 1), new byte[1], new byte[] {2}))
                .hasMessageContaining("format 2, from a later Jetsnake");
    }
}
